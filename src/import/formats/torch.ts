import { type ByteFile, sliceFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import { elementCount, type Weight } from "../../onnx/graph.ts";
import { readWhole, viewOf } from "../files.ts";
import { type PickledTensor, readStateDict } from "./pickle.ts";

const END_RECORD = { signature: 0x06054b50, size: 22 };
const DIRECTORY_RECORD = { signature: 0x02014b50, size: 46 };
const LOCAL_RECORD = { signature: 0x04034b50, size: 30 };

interface Entry {
  header: number;
  size: number;
}

/** The entries of a zip as `torch.save` writes it: uncompressed, without a comment, all in one top folder. */
async function readDirectory(zip: ByteFile): Promise<Map<string, Entry>> {
  const end = viewOf(await zip.read(Math.max(zip.size - END_RECORD.size, 0), END_RECORD.size));
  if (end.getUint32(0, true) !== END_RECORD.signature) throw invalidModel(zip.name, "its weights are not a whole zip");
  const bytes = await readWhole(sliceFile(zip, end.getUint32(16, true), end.getUint32(12, true)));
  const view = viewOf(bytes);
  const decoder = new TextDecoder();
  const entries = new Map<string, Entry>();
  for (let at = 0; at < bytes.length;) {
    const nameAt = at + DIRECTORY_RECORD.size;
    if (nameAt > bytes.length || view.getUint32(at, true) !== DIRECTORY_RECORD.signature) {
      throw invalidModel(zip.name, "the directory of its zip is damaged");
    }
    if (view.getUint16(at + 10, true) !== 0) throw invalidModel(zip.name, "its zip is compressed, unlike PyTorch's");
    const nameEnd = nameAt + view.getUint16(at + 28, true);
    const name = decoder.decode(bytes.subarray(nameAt, nameEnd));
    const entry = { header: view.getUint32(at + 42, true), size: view.getUint32(at + 24, true) };
    entries.set(name.slice(name.indexOf("/") + 1), entry);
    at = nameEnd + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
  }
  return entries;
}

async function openEntry(zip: ByteFile, entries: Map<string, Entry>, name: string): Promise<ByteFile> {
  const entry = entries.get(name);
  if (!entry) throw invalidModel(zip.name, `its zip lacks ${JSON.stringify(name)}`);
  const local = viewOf(await zip.read(entry.header, LOCAL_RECORD.size));
  if (local.getUint32(0, true) !== LOCAL_RECORD.signature) throw invalidModel(zip.name, "its zip is damaged");
  // PyTorch aligns data by padding the local extra field, so the directory's lengths do not apply.
  const start = entry.header + LOCAL_RECORD.size + local.getUint16(26, true) + local.getUint16(28, true);
  return sliceFile(zip, start, entry.size);
}

function isRowMajor({ dims, strides }: PickledTensor): boolean {
  return dims.every((size, axis) => size === 1 || strides[axis] === elementCount(dims.slice(axis + 1)));
}

/** Locates the tensors of a `torch.save`d state dict, without reading their values. */
export async function readTorchWeights(zip: ByteFile): Promise<Map<string, Weight>> {
  const entries = await readDirectory(zip);
  if (entries.has("byteorder")) {
    const order = new TextDecoder().decode(await readWhole(await openEntry(zip, entries, "byteorder")));
    if (order !== "little") throw invalidModel(zip.name, "its weights are not little-endian");
  }
  const weights = new Map<string, Weight>();
  for (const [name, tensor] of await readStateDict(await openEntry(zip, entries, "data.pkl"))) {
    if (!isRowMajor(tensor)) throw invalidModel(zip.name, `its tensor ${JSON.stringify(name)} is not row-major`);
    const storage = await openEntry(zip, entries, `data/${tensor.storage}`);
    const bytes = sliceFile(storage, 4 * tensor.offset, 4 * elementCount(tensor.dims));
    weights.set(name, { type: "float32", dims: tensor.dims, bytes });
  }
  return weights;
}
