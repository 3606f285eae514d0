// Tiny pipelines in spaCy's formats, with seeded random weights. Their entities are nonsense, and known exactly.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTokenizer } from "../../src/text/tokenizer.ts";
import { json, msgpack, npy, thincModel, torchZip, utf8 } from "./tiny-formats.ts";
import { cnnVectors, murmur64, parse, transformerVectors } from "./tiny-reference.ts";

export const TINY_LABELS = ["PERSON", "PLACE"];
export const TINY_TEXT = 'Nora Hale (the "mayor") doesn\'t visit\n\nSão Paulo in  2024, then the 🎉 inn at Oslo.';

/** Most random transformers settle on one action. This one finds both labels, in entities short and long. */
export const VARIED_SEED = 6;

const WORD_RULES = {
  prefix: '^\\(|^"',
  suffix: '[.,!?)"]$',
  infix: "(?<=[a-z])-(?=[a-z])",
  tokenMatch: null,
  urlMatch: null,
  fasterHeuristics: true,
  exceptions: { "doesn't": [{ text: "does" }, { text: "n't", norm: "not" }] },
};
const tokenizer = createTokenizer(WORD_RULES);

/**
 * `files` maps each path to its bytes, and may be changed; `source` serves them to `load`; `write` saves them.
 * `vectors(text)` and `entities(text)`, as `[start, end, label]`, come from the plain forward pass.
 */
export function tinyModel(entries, encode, head) {
  const files = new Map(Object.entries(entries));
  const wordsOf = (text) => [...tokenizer.blocks(text)].flat();
  return {
    files,
    source: (path) => files.get(path),
    write(folder) {
      for (const [path, bytes] of files) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), bytes);
      }
      return folder;
    },
    vectors: (text) => encode(wordsOf(text)),
    entities: (text) => parse(wordsOf(text), encode(wordsOf(text)), head),
  };
}

function randomTensors(seed) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 31 - 1;
  return (dims, scale = 2 / Math.sqrt(dims.at(-1)), centre = 0) => {
    const length = dims.reduce((a, b) => a * b);
    return { dims, data: Array.from({ length }, () => Math.fround(centre + scale * next())) };
  };
}

function randomHead(random, width, { slots, hasUpper }) {
  const actions = [..."BILU"].flatMap((move) => TINY_LABELS.map((label) => `${move}-${label}`)).concat("U-", "O");
  const row = [slots, hasUpper ? 9 : actions.length, 2];
  return {
    actions,
    projection: { W: random([6, width]), b: random([6], 0.1) },
    lower: { W: random([...row, 6]), b: random(row.slice(1), 0.1), pad: random([1, ...row], 0.1) },
    upper: hasUpper ? { W: random([actions.length, 9]), b: random([actions.length], 0.1) } : undefined,
  };
}

function pipelineFiles(config, head, nerLayers) {
  const counts = { PLACE: 3, PERSON: 7 };
  const moves = { 0: {}, 1: counts, 2: counts, 3: counts, 4: { ...counts, "": 1 }, 5: { "": 1 } };
  const part = ({ text, norm }) => new Map([[65, text], ...(norm ? [[67, norm]] : [])]);
  return {
    "config.cfg": utf8(config),
    "meta.json": json({ lang: "en", name: "tiny", version: "1.0.0" }),
    tokenizer: msgpack({
      prefix_search: WORD_RULES.prefix,
      suffix_search: WORD_RULES.suffix,
      infix_finditer: WORD_RULES.infix,
      token_match: null,
      url_match: null,
      exceptions: new Map(Object.entries(WORD_RULES.exceptions).map(([key, parts]) => [key, parts.map(part)])),
      faster_heuristics: true,
    }),
    "vocab/lookups.bin": msgpack({ lexeme_norm: new Map([[murmur64("inn"), "hotel"]]) }),
    "ner/moves": msgpack({ moves: JSON.stringify(moves) }),
    "ner/model": thincModel([
      { name: "parser_model", refs: { lower: 1, upper: 2 }, attrs: { has_upper: head.upper !== undefined } },
      { name: "precomputable_affine", params: head.lower },
      { name: head.upper ? "linear" : "noop", params: head.upper },
      { name: "linear", params: head.projection },
      ...nerLayers,
    ]),
  };
}

const configOf = (pipeline, sections) => `[nlp]
lang = "en"
pipeline = ${JSON.stringify(pipeline)}
disabled = []
after_creation = null
tokenizer = {"@tokenizers":"spacy.Tokenizer.v1"}

[components]

[components.ner]
factory = "ner"

[components.ner.model]
@architectures = "spacy.TransitionBasedParser.v2"
${sections}`;

const BYTE_PIECES = (() => {
  let spare = 256;
  const isShown = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isShown(byte) ? byte : spare++));
})();

/** What the pipeline and its ONNX export have in common. */
export function tinyTransformerParts(seed = VARIED_SEED) {
  const random = randomTensors(seed);
  const sizes = { width: 16, heads: 2, layers: 2, window: 12, stride: 8 };
  const { width } = sizes;
  const merges = ["t h", "th e", "Ġ the", "i n"].map((merge) => merge.split(" "));
  const vocabulary = ["<s>", "<pad>", "</s>", "<unk>", ...BYTE_PIECES, ...merges.map((pair) => pair.join(""))];
  const tensors = {};
  const dense = (name, outputs, inputs) => {
    tensors[`${name}.weight`] = inputs ? random([outputs, inputs]) : random([outputs], 0.2, 1);
    tensors[`${name}.bias`] = random([outputs], 0.1);
  };
  for (const [table, rows] of Object.entries({ word: vocabulary.length, token_type: 1, position: 20 })) {
    tensors[`embeddings.inner.${table}_embeddings.weight`] = random([rows, width]);
  }
  dense("embeddings.inner.layer_norm", width);
  for (let layer = 0; layer < sizes.layers; layer++) {
    dense(`layers.${layer}.mha.input`, 3 * width, width);
    dense(`layers.${layer}.mha.output`, width, width);
    dense(`layers.${layer}.attn_output_layernorm`, width);
    dense(`layers.${layer}.ffn.intermediate`, 24, width);
    dense(`layers.${layer}.ffn.output`, width, 24);
    dense(`layers.${layer}.ffn_output_layernorm`, width);
  }

  // No merge joins a letter to anything but a letter or a leading space, so words need no splitting first.
  function piecesOf(text) {
    let pieces = [...utf8(text)].map((byte) => ` ${BYTE_PIECES[byte]} `).join("");
    for (const [left, right] of merges) pieces = pieces.replaceAll(` ${left}  ${right} `, ` ${left}${right} `);
    return pieces.match(/[^ ]+/g).map((piece) => vocabulary.indexOf(piece));
  }

  return {
    ...sizes,
    tensors,
    wordRules: WORD_RULES,
    ids: Object.fromEntries(vocabulary.map((piece, id) => [piece, id])),
    merges,
    head: randomHead(random, width, { slots: 3, hasUpper: false }),
    encode: (words) => transformerVectors(words, { ...sizes, tensors }, piecesOf),
  };
}

/** Laid out like en_core_web_trf. `pickle` stands in for the state dict's own. */
export function tinyTransformer({ seed = VARIED_SEED, pickle = undefined } = {}) {
  const { tensors, ids, merges, head, encode, ...sizes } = tinyTransformerParts(seed);
  const config = configOf(
    ["transformer", "ner"],
    `
[components.ner.model.tok2vec]
@architectures = "spacy-curated-transformers.LastTransformerLayerListener.v1"
width = \${components.transformer.model.hidden_width}
upstream = "transformer"
pooling = {"@layers":"reduce_mean.v1"}

[components.transformer]
factory = "curated_transformer"

[components.transformer.model]
@architectures = "spacy-curated-transformers.RobertaTransformer.v1"
piece_encoder = {"@architectures":"spacy-curated-transformers.ByteBpeEncoder.v1"}
hidden_width = ${sizes.width}
hidden_act = "gelu"
layer_norm_eps = 0.00001
num_attention_heads = ${sizes.heads}
num_hidden_layers = ${sizes.layers}
padding_idx = 1

[components.transformer.model.with_spans]
@architectures = "spacy-curated-transformers.WithStridedSpans.v1"
`,
  );
  const state = Object.fromEntries(Object.entries(tensors).map(([name, value]) => [`curated_encoder.${name}`, value]));
  const transformer = thincModel([
    { name: "transformer_model" },
    {
      name: "byte_bpe_encoder",
      attrs: { byte_bpe_processor: { vocab: ids, merges }, bos_piece: "<s>", eos_piece: "</s>" },
    },
    { name: "with_strided_spans", attrs: { window: sizes.window, stride: sizes.stride } },
    { name: "pytorch", shims: [msgpack({ config: {}, state: torchZip(state, pickle) })] },
  ]);
  const files = pipelineFiles(config, head, [{ name: "last_transformer_layer_listener" }]);
  return tinyModel({ ...files, "transformer/model": transformer }, encode, head);
}

const SOME_SYMBOLS = { X: 101n, number: 432n, _: 456n };
const idOf = (text) => (Object.hasOwn(SOME_SYMBOLS, text) ? SOME_SYMBOLS[text] : murmur64(text));
const shapeOf = (text) =>
  text
    .replace(/\p{L}/gu, (letter) => (/\p{Lu}/u.test(letter) ? "X" : "x"))
    .replace(/\d/g, "d")
    .replace(/(.)\1{4,}/gsu, "$1$1$1$1");
const ATTRIBUTES = {
  NORM: ({ text, norm }) => idOf(norm ?? (text === "inn" ? "hotel" : text.toLowerCase())),
  PREFIX: ({ text }) => idOf([...text][0]),
  SUFFIX: ({ text }) => idOf([...text].slice(-3).join("")),
  SHAPE: ({ text }) => idOf(shapeOf(text)),
  SPACY: ({ spaceAfter }) => BigInt(spaceAfter),
};

/** Laid out like en_core_web_sm; with `vectors` like md; with `listener` like what `spacy init config` makes. */
export function tinyCnn({
  seed = 1,
  listener = false,
  vectors = false,
  slots = 3,
  window = 1,
  depth = 2,
  columns = ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
} = {}) {
  const random = randomTensors(seed);
  const width = 10;
  const block = (inputs) => ({
    W: random([width, 3, inputs]),
    b: random([width, 3], 0.1),
    G: random([width], 0.2, 1),
    shift: random([width], 0.1),
  });
  const model = {
    window,
    tables: columns.map((_, column) => random([37 + column, width])),
    projection: vectors ? random([width, 5]) : undefined,
    blocks: [block((columns.length + Number(vectors)) * width)].concat(
      Array.from({ length: depth }, () => block((2 * window + 1) * width)),
    ),
  };
  const table = random([3, 5]);
  const rows = new Map(Object.entries({ Oslo: 2, the: 0, Nora: 2, number: 1 }));
  const vectorOf = ({ text }) => (rows.has(text) ? table.data.slice(5 * rows.get(text)).slice(0, 5) : [0, 0, 0, 0, 0]);
  const encode = (words) => cnnVectors(words, model, (word) => columns.map((name) => ATTRIBUTES[name](word)), vectorOf);
  const head = randomHead(random, width, { slots, hasUpper: true });

  const layers = [
    { name: "extract_features", attrs: { columns } },
    ...(vectors ? [{ name: "static_vectors", params: { W: model.projection } }] : []),
    ...model.tables.map((E, column) => ({ name: "hashembed", attrs: { column, seed: 8 + column }, params: { E } })),
    ...model.blocks.flatMap(({ W, b, G, shift }, index) => [
      ...(index > 0 ? [{ name: "expand_window", attrs: { window_size: window } }] : []),
      { name: "maxout", params: { W, b } },
      { name: "layernorm", params: { G, b: shift } },
    ]),
  ];
  const cnn = (section) => `
[${section}]
@architectures = "spacy.Tok2Vec.v2"

[${section}.embed]
@architectures = "spacy.MultiHashEmbed.v2"

[${section}.encode]
@architectures = "spacy.MaxoutWindowEncoder.v2"
`;
  const listening = `
[components.ner.model.tok2vec]
@architectures = "spacy.Tok2VecListener.v1"
upstream = "*"

[components.tok2vec]
factory = "tok2vec"
${cnn("components.tok2vec.model")}`;
  const files = listener
    ? pipelineFiles(configOf(["tok2vec", "ner"], listening), head, [{ name: "tok2vec-listener" }])
    : pipelineFiles(configOf(["ner"], cnn("components.ner.model.tok2vec")), head, layers);
  if (listener) files["tok2vec/model"] = thincModel(layers);
  if (vectors) {
    files["vocab/vectors"] = npy(table);
    files["vocab/key2row"] = msgpack(new Map([...rows].map(([text, row]) => [idOf(text), row])));
    files["vocab/vectors.cfg"] = json({ mode: "default" });
  }
  return tinyModel(files, encode, head);
}
