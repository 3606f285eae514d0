// The tiny transformer as a three-graph ONNX export, written with onnx-proto and in other forms than the importer's.
import onnxProto from "onnx-proto";
import { floatBytes, json, utf8 } from "./tiny-formats.ts";
import { tinyModel, tinyTransformerParts, VARIED_SEED } from "./tiny-spacy.ts";

const { ModelProto } = onnxProto.onnx;
const [FLOAT, INT32, INT64] = [1, 6, 7];

function attributeOf([name, value]) {
  if (Array.isArray(value)) return { name, type: 7, ints: value };
  return Number.isInteger(value) ? { name, type: 2, i: value } : { name, type: 1, f: value };
}

/** A port is `[name, type, dims]`. `build` gets the tools to add nodes, and returns the output's value. */
function onnxFile(inputs, output, build) {
  const node = [];
  const initializer = [];
  const store = (tensor) => initializer[initializer.push({ name: `w${initializer.length}`, ...tensor }) - 1].name;
  build({
    op(opType, input, attributes = {}) {
      const attribute = Object.entries(attributes).map(attributeOf);
      return node[node.push({ opType, input, output: [`v${node.length}`], attribute }) - 1].output[0];
    },
    floats: ({ dims, data }) => store({ dataType: FLOAT, dims, rawData: floatBytes(data) }),
    ints: (int64Data, dims = [int64Data.length]) => store({ dataType: INT64, dims, int64Data }),
  });
  node.at(-1).output = [output[0]];
  const port = ([name, elemType, dims]) => {
    const dim = dims.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size }));
    return { name, type: { tensorType: { elemType, shape: { dim } } } };
  };
  const graph = { name: "tiny", node, initializer, input: inputs.map(port), output: [port(output)] };
  return new Uint8Array(ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish());
}

function transposed({ dims, data }) {
  const inputs = dims.at(-1);
  const outputs = data.length / inputs;
  return {
    dims: [inputs, outputs],
    data: data.map((_, at) => data[(at % outputs) * inputs + Math.floor(at / outputs)]),
  };
}

function encoderFile({ tensors, width, heads, layers }, hasMask) {
  const sequence = ["batch", "pieces"];
  const inputs = [...(hasMask ? [["attention_mask", INT64, sequence]] : []), ["ids", INT64, sequence]];
  return onnxFile(inputs, ["last_hidden_state", FLOAT, [...sequence, width]], ({ op, floats, ints }) => {
    const scalar = (value) => floats({ dims: [], data: [value] });
    const dense = (x, name) =>
      op("Add", [floats(tensors[`${name}.bias`]), op("MatMul", [x, floats(transposed(tensors[`${name}.weight`]))])]);
    const norm = (x, name) =>
      op("LayerNormalization", [x, floats(tensors[`${name}.weight`]), floats(tensors[`${name}.bias`])], {
        epsilon: 1e-5,
      });
    const embedding = (table, at) => op("Gather", [floats(tensors[`embeddings.inner.${table}_embeddings.weight`]), at]);

    const ones = hasMask
      ? "attention_mask"
      : op("Cast", [op("Not", [op("Equal", ["ids", ints([1], [])])])], { to: INT64 });
    const positions = op("Add", [op("CumSum", [ones, ints([1], [])]), ints([1], [])]);
    const typed = op("Add", [embedding("word", "ids"), embedding("token_type", ints([0], []))]);
    let x = norm(op("Add", [typed, embedding("position", positions)]), "embeddings.inner.layer_norm");
    for (let index = 0; index < layers; index++) {
      const layer = `layers.${index}`;
      const projected = dense(x, `${layer}.mha.input`);
      const part = (kind, perm) => {
        const slice = op("Slice", [projected, ints([kind * width]), ints([(kind + 1) * width]), ints([-1])]);
        return op("Transpose", [op("Reshape", [slice, ints([0, 0, heads, width / heads])])], { perm });
      };
      const logits = op("MatMul", [part(0, [0, 2, 1, 3]), part(1, [0, 2, 3, 1])]);
      const weights = op("Softmax", [op("Div", [logits, scalar(Math.sqrt(width / heads))])], { axis: -1 });
      const mixed = op("Transpose", [op("MatMul", [weights, part(2, [0, 2, 1, 3])])], { perm: [0, 2, 1, 3] });
      const attended = dense(op("Reshape", [mixed, ints([0, 0, width])]), `${layer}.mha.output`);
      x = norm(op("Add", [x, attended]), `${layer}.attn_output_layernorm`);
      const wide = dense(x, `${layer}.ffn.intermediate`);
      const gate = op("Add", [op("Erf", [op("Div", [wide, scalar(Math.SQRT2)])]), scalar(1)]);
      const narrow = dense(op("Mul", [op("Mul", [wide, gate]), scalar(0.5)]), `${layer}.ffn.output`);
      x = norm(op("Add", [x, narrow]), `${layer}.ffn_output_layernorm`);
    }
  });
}

function precomputeFile({ width, head: { projection, lower } }, hasBatch) {
  const row = lower.W.dims.slice(0, 3);
  const input = ["x", FLOAT, [...(hasBatch ? [1] : []), "words", width]];
  return onnxFile([input], ["cache", FLOAT, ["rows", ...row]], ({ op, floats, ints }) => {
    const words = hasBatch ? op("Squeeze", ["x", ints([0])]) : "x";
    const hidden = op("Gemm", [words, floats(projection.W), floats(projection.b)], { transB: 1 });
    const rows = op("Reshape", [op("MatMul", [hidden, floats(transposed(lower.W))]), ints([-1, ...row])]);
    op("Concat", [floats(lower.pad), rows], { axis: 0 });
  });
}

function transitionFile({ head: { lower, actions } }, context) {
  const cache = ["cache", FLOAT, ["rows", ...lower.W.dims.slice(0, 3)]];
  const inputs = {
    list: [cache, ["state", INT64, [3]]],
    batch: [["state", INT32, [1, 3]], cache],
    numbers: [cache, ...["word", "first", "previous"].map((name) => [name, INT64, []])],
  }[context];
  return onnxFile(inputs, ["logits", FLOAT, [actions.length]], ({ op, floats, ints }) => {
    const list = context === "batch" ? op("Cast", [op("Reshape", ["state", ints([3])])], { to: INT64 }) : "state";
    const features = [0, 1, 2].map((slot) => {
      const word = context === "numbers" ? inputs[slot + 1][0] : op("Gather", [list, ints([slot], [])]);
      return op("Gather", [op("Gather", ["cache", op("Add", [word, ints([1], [])])]), ints([slot], [])]);
    });
    const total = [...features, floats(lower.b)].reduce((sum, next) => op("Add", [sum, next]));
    const mask = { dims: [actions.length], data: actions.map((action) => (action === "U-" ? -1e9 : 0)) };
    op("Add", [op("ReduceMax", [total], { axes: [-1], keepdims: 0 }), floats(mask)]);
  });
}

/** Moves the float weights out of a graph's file. Gives both files. */
function withExternalData(path, bytes) {
  const model = ModelProto.decode(bytes);
  const location = `${path}.data`;
  let data = Buffer.alloc(0);
  for (const tensor of model.graph.initializer.filter(({ dataType }) => dataType === FLOAT)) {
    const place = { location, offset: data.length, length: tensor.rawData.length };
    data = Buffer.concat([data, tensor.rawData]);
    tensor.externalData = Object.entries(place).map(([key, value]) => ({ key, value: `${value}` }));
    tensor.dataLocation = 1;
    delete tensor.rawData;
  }
  return { [path]: new Uint8Array(ModelProto.encode(model).finish()), [location]: new Uint8Array(data) };
}

/** Has the entities of `tinyTransformer` with the same seed. The options vary how the graphs are written. */
export function tinyExport({
  seed = VARIED_SEED,
  hasMask = false,
  hasBatch = false,
  context = "list",
  isExternal = false,
} = {}) {
  const parts = tinyTransformerParts(seed);
  const { wordRules, window, stride, head } = parts;
  const exceptions = Object.entries(wordRules.exceptions).map(([key, words]) => [key, words.map(({ text }) => text)]);
  const files = {
    "encoder.onnx": encoderFile(parts, hasMask),
    "precompute.onnx": precomputeFile(parts, hasBatch),
    "transition.onnx": transitionFile(parts, context),
    "spacy_config.json": json({ model: "en_tiny", window, stride, bos_id: 0, eos_id: 2, actions: head.actions }),
    "spacy_tokenizer.json": json({
      prefix: wordRules.prefix,
      suffix: wordRules.suffix,
      infix: wordRules.infix,
      token_match: null,
      url_match: null,
      exceptions: Object.fromEntries(exceptions),
    }),
    "vocab.json": json(parts.ids),
    "merges.txt": utf8(["#version: 0.2", ...parts.merges.map((pair) => pair.join(" ")), ""].join("\n")),
  };
  if (isExternal) Object.assign(files, withExternalData("encoder.onnx", files["encoder.onnx"]));
  return tinyModel(files, parts.encode, head);
}
