import type { ByteFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import { elementCount, type Weight } from "../../onnx/graph.ts";
import { isCount } from "../files.ts";
import { type Shape, shaped } from "../layers.ts";
import { field, isBinary, type Packed, readMsgpack } from "./msgpack.ts";

/** One node of a saved thinc model. */
export interface Layer {
  readonly name: string;
  /** Undefined if the layer has no such attribute. */
  attribute(name: string): Promise<Packed | undefined>;
  count(attribute: string): Promise<number>;
  parameter(name: string, shape: Shape): Weight;
  reference(name: string): Layer;
  /** The saved state of the other framework's model that the layer wraps. */
  shimState(): Promise<ByteFile>;
}

export interface ThincModel {
  readonly file: string;
  readonly root: Layer;
  /** In breadth-first order of the layer tree. */
  all(name: string): Layer[];
  one(name: string): Layer;
}

export async function readThincModel(file: ByteFile): Promise<ThincModel> {
  const saved = await readMsgpack(file);
  const [nodes, attributes, parameters, shims] = ["nodes", "attrs", "params", "shims"].map((key) => {
    const list = field(saved, key);
    if (!Array.isArray(list) || list.length === 0) throw invalidModel(file.name, "it is not a saved spaCy model");
    return list;
  });

  const layers = nodes.map((node, index): Layer => {
    const name = field(node, "name");
    if (typeof name !== "string") throw invalidModel(file.name, `layer ${index} has no name`);
    const lacks = (what: string) => invalidModel(file.name, `its layer ${JSON.stringify(name)} lacks ${what}`);
    return {
      name,
      async attribute(key) {
        const packed = field(attributes[index], key);
        return isBinary(packed) && packed.size > 0 ? readMsgpack(packed) : undefined;
      },
      async count(key) {
        const value = await this.attribute(key);
        if (!isCount(value)) throw lacks(`a valid ${key}`);
        return value;
      },
      parameter(key, shape) {
        const array = field(parameters[index], key);
        const [type, dims, bytes] = ["type", "shape", "data"].map((part) => field(array, part));
        const isWhole = Array.isArray(dims) && dims.every(isCount) && isBinary(bytes);
        if (type !== "<f4" || !isWhole || bytes.size !== 4 * elementCount(dims)) throw lacks(`float32 weights ${key}`);
        return shaped({ type: "float32", dims, bytes }, shape, file.name, `${name}.${key}`);
      },
      reference(key) {
        const target = field(field(node, "refs"), key);
        if (!isCount(target) || target >= layers.length) throw lacks(`its ${key} layer`);
        return layers[target];
      },
      async shimState() {
        const list = shims[index];
        const state = Array.isArray(list) && isBinary(list[0]) ? field(await readMsgpack(list[0]), "state") : null;
        if (!isBinary(state)) throw lacks("its weights");
        return state;
      },
    };
  });

  const all = (name: string) => layers.filter((layer) => layer.name === name);
  return {
    file: file.name,
    root: layers[0],
    all,
    one(name) {
      const found = all(name);
      if (found.length !== 1) throw invalidModel(file.name, `it has ${found.length} "${name}" layers instead of one`);
      return found[0];
    },
  };
}
