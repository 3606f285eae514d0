import type { ByteFile } from "../../bytes.ts";
import { invalidModel } from "../../errors.ts";
import type { Model, Windowing } from "../../model/types.ts";
import type { Graph, Port } from "../../onnx/graph.ts";
import { readGraph } from "../../onnx/read.ts";
import type { PieceRules } from "../../text/types.ts";
import { type Files, isCount, isRecord, optionalFile, readJsonObject, readText } from "../files.ts";
import { requiredFile, unsupportedModel } from "../files.ts";
import { lookUp, wordRules } from "../spacy/word-rules.ts";
import { bytePairRules, checkWindows, pieceId } from "../vocabulary.ts";
import { exportedActions } from "./actions.ts";
import { fitEncoder, fitPrecompute, fitStep } from "./ports.ts";

const CONFIG = "spacy_config.json";
/** A space, as byte-level BPE spells it. */
const WORD_START = "Ġ";

/** Asks for small files only, since opening one may download it. */
export async function isExport(files: Files): Promise<boolean> {
  return ((await files.open(CONFIG)) ?? (await files.open("transition.onnx"))) !== undefined;
}

/** Reads the three-graph ONNX export of a spaCy transformer pipeline. */
export async function importExport(files: Files): Promise<Model> {
  const configFile = await requiredFile(files, CONFIG);
  const config = await readJsonObject(configFile);
  const actions = exportedActions(setting(config, ["actions"]), configFile.name);
  const tokenizer = await requiredFile(files, "spacy_tokenizer.json");
  const words = wordRules(await readJsonObject(tokenizer), tokenizer.name);
  const pieces = await readPieces(files);
  const windows = windowing(config, pieces, configFile.name);

  const step = fitStep(await graphIn(files, "transition.onnx"));
  const precompute = fitPrecompute(await graphIn(files, "precompute.onnx"));
  const graph = fitEncoder(await graphIn(files, "encoder.onnx"));
  checkLastAxis(step, step.outputs[0], actions.length, `the number of actions in ${CONFIG}`);
  const width = precompute.inputs[0].dims[1];
  if (typeof width === "number") checkLastAxis(graph, graph.outputs[0], width, "the width that precompute.onnx reads");

  const name = lookUp(config, ["model", "model_name", "name"]);
  return {
    name: typeof name === "string" ? name : files.name,
    words,
    encoder: { kind: "transformer", graph, pieces, windows },
    transition: { precompute, step, actions },
  };
}

async function graphIn(files: Files, path: string): Promise<Graph> {
  // External data is asked for at every read, and opening a remote file checks all of it.
  const opened = new Map<string, Promise<ByteFile | undefined>>();
  return readGraph(await requiredFile(files, path), (name) => {
    if (!opened.has(name)) opened.set(name, optionalFile(files, name));
    return opened.get(name)!;
  });
}

/** A setting at the top of the config, or in one of its sections. */
function setting(config: Record<string, unknown>, names: string[]): unknown {
  const tables = [config, ...Object.values(config)];
  return tables.map((table) => lookUp(table, names)).find((value) => value !== undefined);
}

function windowing(config: Record<string, unknown>, pieces: PieceRules, file: string): Windowing {
  function count(names: string[], otherwise: () => number): number {
    const value = setting(config, names) ?? otherwise();
    if (!isCount(value)) throw invalidModel(file, `its "${names[0]}" is not a whole number`);
    return value;
  }
  // The defaults are en_core_web_trf's, the pipeline that this layout was made for.
  const size = count(["window", "window_size", "span_window"], () => 144);
  const stride = count(["stride", "window_stride", "span_stride"], () => 104);
  checkWindows(size, stride, file);
  const bos = count(["bos_id", "bos_token_id"], () => pieceId(pieces, "<s>", file));
  const eos = count(["eos_id", "eos_token_id"], () => pieceId(pieces, "</s>", file));
  return { size, stride, frame: "document", bos, eos };
}

async function readPieces(files: Files): Promise<PieceRules> {
  const vocabulary = await optionalFile(files, "vocab.json");
  const merges = vocabulary && (await optionalFile(files, "merges.txt"));
  if (vocabulary && merges) {
    const ids = await readJsonObject(vocabulary);
    const pairs = await readMerges(merges, Object.keys(ids));
    return bytePairRules(Object.entries(ids), pairs, `${vocabulary.name} with merges.txt`);
  }
  const tokenizer = await optionalFile(files, "tokenizer.json");
  if (!tokenizer) throw invalidModel(files.name, "it has neither vocab.json with merges.txt nor tokenizer.json");
  const { model } = await readJsonObject(tokenizer);
  if (isRecord(model) && typeof model.type === "string" && model.type !== "BPE") {
    throw unsupportedModel(tokenizer.name, `${JSON.stringify(model.type)} pieces`, "Only byte-level BPE is supported.");
  }
  if (!isRecord(model) || !isRecord(model.vocab) || !Array.isArray(model.merges)) {
    throw invalidModel(tokenizer.name, "it lacks model.vocab or model.merges");
  }
  return bytePairRules(Object.entries(model.vocab), model.merges, tokenizer.name);
}

async function readMerges(file: ByteFile, pieces: string[]): Promise<string[]> {
  const lines = (await readText(file)).split(/[\r\n]/).map((line) => line.trim());
  const merges = lines.filter((line, index) => line !== "" && !(index === 0 && line.startsWith("#version")));
  // A file that was cut at a line's end still parses. Special pieces have no merge either, but none starts a word.
  const made = new Set(merges.map((merge) => merge.replace(" ", "")));
  const orphan = pieces.find((piece) => piece.length > 1 && piece.startsWith(WORD_START) && !made.has(piece));
  if (orphan) throw invalidModel(file.name, `it is cut short or damaged: no merge makes ${JSON.stringify(orphan)}`);
  return merges;
}

function checkLastAxis(graph: Graph, port: Port, size: number, source: string): void {
  const found = port.dims.at(-1);
  if (typeof found !== "number" || found === size) return;
  throw invalidModel(graph.name, `it gives ${found} values a row, but ${source} is ${size}`);
}
