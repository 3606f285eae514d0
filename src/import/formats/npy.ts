import { type ByteFile, sliceFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { Weight } from "../../onnx/graph.ts";
import { viewOf } from "../files.ts";

/** The magic string, the version and the header's length. NumPy writes version 1 for any plain array. */
const PREAMBLE = 10;

/** Locates the float32 matrix of a .npy file, without reading its values. */
export async function readNpyMatrix(file: ByteFile): Promise<Weight> {
  const decoder = new TextDecoder();
  const preamble = await file.read(0, PREAMBLE);
  if (decoder.decode(preamble.subarray(1, 7)) !== "NUMPY\x01") throw invalidModel(file.name, "it is not a .npy file");
  const headerSize = viewOf(preamble).getUint16(8, true);
  const header = decoder.decode(await file.read(PREAMBLE, headerSize));
  const shape = /'shape': \((\d+), (\d+)\)/.exec(header);
  if (!shape || !header.includes("'descr': '<f4'") || !header.includes("'fortran_order': False")) {
    throw invalidModel(file.name, "it does not hold a row-major float32 matrix");
  }
  const dims = [Number(shape[1]), Number(shape[2])];
  return { type: "float32", dims, bytes: sliceFile(file, PREAMBLE + headerSize, 4 * dims[0] * dims[1]) };
}
