import { type ByteFile, sliceFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { TransformerEncoder } from "../../model/types.ts";
import { GraphBuilder } from "../../onnx/builder.ts";
import type { Graph, Weight } from "../../onnx/graph.ts";
import { isCount, unsupportedModel } from "../files.ts";
import { field } from "../formats/msgpack.ts";
import type { ThincModel } from "../formats/thinc.ts";
import { readTorchWeights } from "../formats/torch.ts";
import { ANY, layerNorm, linear, reshaped, type Shape, shaped } from "../layers.ts";
import { bytePairRules, checkWindows, pieceId } from "../vocabulary.ts";

/** What the tensors do not tell. */
interface Settings {
  layers: number;
  heads: number;
  epsilon: number;
  /** RoBERTa counts positions from the one after the padding id. */
  firstPosition: number;
}

export function robertaSettings(model: Record<string, unknown>, config: string): Settings {
  const { num_hidden_layers: layers, num_attention_heads: heads, layer_norm_eps: epsilon, padding_idx: pad } = model;
  if (model.hidden_act !== "gelu") {
    throw unsupportedModel(config, `the activation ${JSON.stringify(model.hidden_act)}`, 'Only "gelu" is supported.');
  }
  if (model.torchscript === true) {
    throw unsupportedModel(config, "TorchScript", "Save the pipeline with `torchscript = false`.");
  }
  if (!isCount(layers) || !isCount(heads) || !isCount(pad) || typeof epsilon !== "number") {
    throw invalidModel(
      config,
      "its transformer lacks num_hidden_layers, num_attention_heads, layer_norm_eps or padding_idx",
    );
  }
  return { layers, heads, epsilon, firstPosition: pad + 1 };
}

export async function readRoberta(
  model: ThincModel,
  settings: Settings,
): Promise<{ encoder: TransformerEncoder; width: number }> {
  const { file } = model;
  const pieceLayer = model.one("byte_bpe_encoder");
  const processor = await pieceLayer.attribute("byte_bpe_processor");
  const [ids, merges] = [field(processor, "vocab"), field(processor, "merges")];
  if (!(ids instanceof Map) || !Array.isArray(merges)) throw invalidModel(file, "it lacks a piece vocabulary");
  const pieces = bytePairRules([...ids], merges, file);
  const bos = pieceId(pieces, await pieceLayer.attribute("bos_piece"), file);
  const eos = pieceId(pieces, await pieceLayer.attribute("eos_piece"), file);

  const spans = model.one("with_strided_spans");
  const [size, stride] = [await spans.count("window"), await spans.count("stride")];
  checkWindows(size, stride, file);

  const tensors = await readTorchWeights(await model.one("pytorch").shimState());
  const { graph, width } = robertaGraph(tensors, { ...settings, pieces: ids.size, window: size }, file);
  const windows = { size, stride, frame: "document", bos, eos } as const;
  return { encoder: { kind: "transformer", graph, pieces, windows }, width };
}

/** Piece ids [1, n] to vectors [1, n, width]. Windows are never padded, so attention needs no mask. */
function robertaGraph(
  tensors: Map<string, Weight>,
  { layers, heads, epsilon, firstPosition, pieces, window }: Settings & { pieces: number; window: number },
  file: string,
): { graph: Graph; width: number } {
  const graph = new GraphBuilder(file);

  function tensor(name: string, shape: Shape): Weight {
    const weight = tensors.get(`curated_encoder.${name}`);
    if (!weight) throw invalidModel(file, `it lacks the tensor ${name}`);
    return shaped(weight, shape, file, name);
  }

  const words = tensor("embeddings.inner.word_embeddings.weight", [ANY, ANY]);
  const width = words.dims[1];
  if (words.dims[0] < pieces) throw invalidModel(file, `it embeds ${words.dims[0]} of its ${pieces} pieces`);
  if (width % heads !== 0) throw invalidModel(file, `its width of ${width} does not divide into ${heads} heads`);
  if (tensors.has(`curated_encoder.layers.${layers}.mha.input.weight`)) {
    throw invalidModel(file, `it has more than the ${layers} layers that config.cfg states`);
  }

  /** An embedding table's rows from `first` on; all the rest, unless `count` is given. */
  function rowsOf(table: string, first: number, count?: number): Weight {
    const { dims, bytes } = tensor(`embeddings.inner.${table}.weight`, [ANY, width]);
    const rows = count ?? dims[0] - first;
    const slice = sliceFile(bytes as ByteFile, 4 * first * width, 4 * rows * width);
    return { type: "float32", dims: [rows, width], bytes: slice };
  }

  const dense = (x: string, name: string, outputs: number, inputs: number) =>
    linear(graph, x, tensor(`${name}.weight`, [outputs, inputs]), tensor(`${name}.bias`, [outputs]));

  const normalizedSum = (x: string, skip: string, name: string) => {
    const [gain, bias] = [tensor(`${name}.weight`, [width]), tensor(`${name}.bias`, [width])];
    return layerNorm(graph, graph.op("Add", [x, skip]), gain, bias, epsilon);
  };

  function embed(ids: string): string {
    const length = graph.op("Slice", [graph.op("Shape", [ids]), graph.ints([1]), graph.ints([2])]);
    const table = rowsOf("position_embeddings", firstPosition);
    if (table.dims[0] < window) throw invalidModel(file, `it has ${table.dims[0]} positions for windows of ${window}`);
    const positions = graph.op("Slice", [graph.weight(table), graph.ints([0]), length, graph.ints([0])]);
    const type = graph.weight(reshaped(rowsOf("token_type_embeddings", 0, 1), [width]));
    const typed = graph.op("Add", [graph.op("Gather", [graph.weight(words), ids]), type]);
    return normalizedSum(typed, positions, "embeddings.inner.layer_norm");
  }

  function attend(x: string, layer: string): string {
    const headSize = width / heads;
    const parts = graph.ops("Split", [dense(x, `${layer}.mha.input`, 3 * width, width)], 3, { axis: -1 });
    const byHead = (part: string, perm: number[]) =>
      graph.op("Transpose", [graph.op("Reshape", [part, graph.ints([0, 0, heads, headSize])])], { perm });
    const query = byHead(parts[0], [0, 2, 1, 3]);
    const key = byHead(parts[1], [0, 2, 3, 1]);
    const value = byHead(parts[2], [0, 2, 1, 3]);
    const logits = graph.op("Div", [graph.op("MatMul", [query, key]), graph.float(Math.sqrt(headSize))]);
    const mixed = graph.op("MatMul", [graph.op("Softmax", [logits], { axis: -1 }), value]);
    const byPiece = graph.op("Transpose", [mixed], { perm: [0, 2, 1, 3] });
    return dense(graph.op("Reshape", [byPiece, graph.ints([0, 0, width])]), `${layer}.mha.output`, width, width);
  }

  function feedForward(x: string, layer: string): string {
    const [inner] = tensor(`${layer}.ffn.intermediate.bias`, [ANY]).dims;
    const wide = dense(x, `${layer}.ffn.intermediate`, inner, width);
    const erf = graph.op("Erf", [graph.op("Div", [wide, graph.float(Math.SQRT2)])]);
    const gelu = graph.op("Mul", [graph.op("Mul", [wide, graph.op("Add", [erf, graph.float(1)])]), graph.float(0.5)]);
    return dense(gelu, `${layer}.ffn.output`, width, inner);
  }

  let x = embed(graph.input("input_ids", "int64", [1, "pieces"]));
  for (let index = 0; index < layers; index++) {
    const layer = `layers.${index}`;
    x = normalizedSum(attend(x, layer), x, `${layer}.attn_output_layernorm`);
    x = normalizedSum(feedForward(x, layer), x, `${layer}.ffn_output_layernorm`);
  }
  return { graph: graph.output(x, "hidden", "float32", [1, "pieces", width]), width };
}
