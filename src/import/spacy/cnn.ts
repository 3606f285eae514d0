import { joinRanges } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { CnnEncoder } from "../../model/types.ts";
import { GraphBuilder } from "../../onnx/builder.ts";
import type { Graph, Weight } from "../../onnx/graph.ts";
import { HASHES, isEmbeddable } from "../../pipelines/cnn/features.ts";
import { SYMBOLS } from "../../pipelines/cnn/symbols.ts";
import type { CnnFeatures } from "../../pipelines/cnn/types.ts";
import { type Files, unsupportedModel } from "../files.ts";
import type { ThincModel } from "../formats/thinc.ts";
import { ANY, layerNorm, linear, maxOfLastAxis } from "../layers.ts";
import { NO_NORMS, readNorms } from "./norms.ts";
import { functionOf, type Plan, SEE_DOCS } from "./plan.ts";
import { readStaticVectors } from "./vectors.ts";

const EPSILON = 1e-8;
const INT64_END = Number.MAX_SAFE_INTEGER;

export async function readCnn(
  model: ThincModel,
  files: Files,
  { language, encoder: { settings } }: Plan,
): Promise<{ encoder: CnnEncoder; width: number }> {
  if (model.all("mish").length > 0) {
    throw unsupportedModel(model.file, "the Mish activation", "Train the pipeline with maxout layers.");
  }
  const { columns, table } = await readEmbeddings(model);
  const windows = await Promise.all(model.all("expand_window").map((layer) => layer.count("window_size")));
  const reach = windows.reduce((sum, window) => sum + window, 0);
  const isLegacy = (functionOf(settings.embed) ?? functionOf(settings))?.endsWith(".v1");
  const hasVectors = model.all("static_vectors").length > 0;
  const vectors = hasVectors ? await readStaticVectors(files, isLegacy ? "last row" : "zeros") : undefined;
  const readsNorm = columns.some(({ attribute }) => attribute === "NORM");
  const norms = readsNorm ? await readNorms(files, language) : NO_NORMS;
  const graph = cnnGraph(model, { table, columns: columns.length, vectors: vectors?.table, windows, reach });
  const features: CnnFeatures = { columns, reach, norms, vectors: vectors?.keys };
  return { encoder: { kind: "cnn", graph, features }, width: table.dims[1] };
}

/** The columns' tables, end to end as one. */
async function readEmbeddings(model: ThincModel): Promise<{ columns: CnnFeatures["columns"]; table: Weight }> {
  const listed = await model.one("extract_features").attribute("columns");
  const layers = model.all("hashembed");
  if (!Array.isArray(listed) || layers.length === 0) throw invalidModel(model.file, "it embeds no token attribute");
  const width = layers[0].parameter("E", [ANY, ANY]).dims[1];
  const tables = layers.map((layer) => layer.parameter("E", [ANY, width]));
  const columns: CnnFeatures["columns"] = [];
  for (const [index, layer] of layers.entries()) {
    const column = listed[await layer.count("column")];
    const name = typeof column === "string" ? column.toUpperCase() : typeof column === "number" && SYMBOLS[column];
    if (!name) throw invalidModel(model.file, `its embedding table ${index} has no token attribute`);
    if (!isEmbeddable(name)) {
      throw unsupportedModel(model.file, `the token attribute ${JSON.stringify(name)}`, SEE_DOCS);
    }
    columns.push({ attribute: name, rows: tables[index].dims[0], seed: await layer.count("seed") });
  }
  const dims = [columns.reduce((sum, { rows }) => sum + rows, 0), width];
  return { columns, table: { type: "float32", dims, bytes: joinRanges(tables.map(({ bytes }) => bytes)) } };
}

interface Parts {
  table: Weight;
  columns: number;
  vectors?: Weight;
  /** For each layer, how many words it reads on either side. */
  windows: number[];
  reach: number;
}

/** The inputs that `createFeaturizer` makes, to word vectors [words, width]. */
function cnnGraph(model: ThincModel, { table, columns, vectors, windows, reach }: Parts): Graph {
  const graph = new GraphBuilder(model.file);
  const width = table.dims[1];
  const [maxouts, norms] = [model.all("maxout"), model.all("layernorm")];
  if (maxouts.length !== windows.length + 1 || norms.length !== maxouts.length) {
    throw invalidModel(model.file, "its layers are not those of the CNN that config.cfg names");
  }

  function block(x: string, inputs: number, index: number): string {
    const weight = maxouts[index].parameter("W", [width, ANY, inputs]);
    const pieces = weight.dims[1];
    const all = linear(graph, x, weight, maxouts[index].parameter("b", [width, pieces]));
    const best = maxOfLastAxis(graph, graph.op("Reshape", [all, graph.ints([-1, width, pieces])]));
    return layerNorm(graph, best, norms[index].parameter("G", [width]), norms[index].parameter("b", [width]), EPSILON);
  }

  function embed(): string {
    const embeddings = graph.weight(table);
    const summed = Array.from({ length: HASHES }, (_, hash) => graph.input(`rows_${hash}`, "int64", ["words", columns]))
      .map((rows) => graph.op("Gather", [embeddings, rows]))
      .reduce((sum, rows) => graph.op("Add", [sum, rows]));
    const hashed = graph.op("Reshape", [summed, graph.ints([-1, columns * width])]);
    if (!vectors) return block(hashed, columns * width, 0);
    const found = graph.op("Gather", [graph.weight(vectors), graph.input("vector_rows", "int64", ["words"])]);
    const projected = linear(graph, found, model.one("static_vectors").parameter("W", [width, vectors.dims[1]]));
    return block(graph.op("Concat", [hashed, projected], { axis: 1 }), (columns + 1) * width, 0);
  }

  /** Each layer drops the rows at either end that lack neighbours, so the padding is used up just as the layers are. */
  function convolve(x: string, window: number, index: number): string {
    const span = 2 * window + 1;
    // A layer's weights bound its window, which is checked before anything is made of that size.
    maxouts[index + 1].parameter("W", [width, ANY, span * width]);
    const shifted = Array.from({ length: span }, (_, start) =>
      graph.op("Slice", [x, graph.ints([start]), graph.ints([start + 1 - span || INT64_END]), graph.ints([0])]),
    );
    return graph.op("Add", [block(graph.op("Concat", shifted, { axis: 1 }), span * width, index + 1), shifted[window]]);
  }

  const padded = graph.op("Pad", [embed(), graph.ints([reach, 0, reach, 0])]);
  return graph.output(windows.reduce(convolve, padded), "vectors", "float32", ["words", width]);
}
