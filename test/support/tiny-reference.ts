// spaCy's NER as plain loops over whole documents, in doubles and BigInts: a second opinion on the tiny models.
// A tensor is `{ dims, data }`, and a matrix of activations is a list of rows.

const add = (a, b) => a.map((value, index) => value + b[index]);
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const zeros = (length) => Array.from({ length }, () => 0);
const mean = (rows) => rows.reduce(add).map((value) => value / rows.length);

function row({ dims, data }, index) {
  const width = dims.at(-1);
  return data.slice(index * width, (index + 1) * width);
}

function dense(x, weight, bias) {
  return zeros(weight.data.length / x.length).map((_, out) => dot(x, row(weight, out)) + (bias?.data[out] ?? 0));
}

function normalize(x, gain, bias, epsilon) {
  const average = x.reduce((sum, value) => sum + value) / x.length;
  const centred = x.map((value) => value - average);
  const deviation = Math.sqrt(dot(centred, centred) / x.length + epsilon);
  return centred.map((value, index) => (gain.data[index] * value) / deviation + bias.data[index]);
}

const maxout = (x, pieces) =>
  zeros(x.length / pieces).map((_, o) => Math.max(...x.slice(o * pieces, (o + 1) * pieces)));

/** By the series erf(x) = 2/√π · exp(−x²) · Σ 2ⁿ x²ⁿ⁺¹ / (2n + 1)!!. */
function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = 0;
  for (let term = x, n = 1; Math.abs(term) > 1e-12; term *= (2 * x * x) / (2 * n++ + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

function attention(projected, heads) {
  const size = projected[0].length / 3 / heads;
  const part = (position, kind, head) => projected[position].slice((kind * heads + head) * size).slice(0, size);
  return projected.map((_, query) =>
    zeros(heads).flatMap((_, head) => {
      const weights = projected.map((_, key) => Math.exp(dot(part(query, 0, head), part(key, 1, head)) / size ** 0.5));
      const total = weights.reduce((sum, weight) => sum + weight);
      return weights.map((weight, key) => part(key, 2, head).map((value) => (value * weight) / total)).reduce(add);
    }),
  );
}

function roberta(ids, { tensors, layers, heads }) {
  const pair = (name) => [tensors[`${name}.weight`], tensors[`${name}.bias`]];
  const embedding = (table, index) => row(tensors[`embeddings.inner.${table}_embeddings.weight`], index);
  let x = ids
    .map((id, at) => [embedding("word", id), embedding("token_type", 0), embedding("position", at + 2)].reduce(add))
    .map((sum) => normalize(sum, ...pair("embeddings.inner.layer_norm"), 1e-5));
  for (let layer = 0; layer < layers; layer++) {
    const of = (name) => pair(`layers.${layer}.${name}`);
    const mixed = attention(
      x.map((vector) => dense(vector, ...of("mha.input"))),
      heads,
    );
    x = x.map((skip, at) => {
      const y = normalize(add(skip, dense(mixed[at], ...of("mha.output"))), ...of("attn_output_layernorm"), 1e-5);
      const wide = dense(y, ...of("ffn.intermediate")).map((value) => (value / 2) * (1 + erf(value / Math.SQRT2)));
      return normalize(add(y, dense(wide, ...of("ffn.output"))), ...of("ffn_output_layernorm"), 1e-5);
    });
  }
  return x;
}

/** `piecesOf(text)` gives the ids of a word, with the space before it if there is one. */
export function transformerVectors(words, model, piecesOf) {
  let afterSpace = false;
  const pieces = words.map((word) => {
    if (word.isSpace) return [];
    const ids = piecesOf((afterSpace ? " " : "") + word.text);
    afterSpace = word.spaceAfter;
    return ids;
  });
  const ids = [0, ...pieces.flat(), 2];
  const seen = ids.map(() => []);
  for (let start = 0; start < ids.length; start += model.stride) {
    roberta(ids.slice(start, start + model.window), model).forEach((vector, at) => seen[start + at].push(vector));
  }
  const vectors = seen.slice(1).map(mean);
  return pieces.map(({ length }) => (length > 0 ? mean(vectors.splice(0, length)) : zeros(model.width)));
}

const wrap = (value) => BigInt.asUintN(64, value);

/** MurmurHash64A with the seed 1. */
export function murmur64(text) {
  const bytes = Buffer.from(text);
  const m = 0xc6a4a7935bd1e995n;
  const fold = (value) => value ^ (value >> 47n);
  let hash = 1n ^ wrap(BigInt(bytes.length) * m);
  for (let at = 0; at < bytes.length; at += 8) {
    const block = Buffer.concat([bytes.subarray(at, at + 8)], 8).readBigUInt64LE();
    hash = wrap((hash ^ (at + 8 <= bytes.length ? wrap(fold(wrap(block * m)) * m) : block)) * m);
  }
  return fold(wrap(fold(hash) * m));
}

/** MurmurHash3 x64-128 of 8 bytes, as four 32-bit numbers. */
export function murmur128(id, seed) {
  const fold = (value) => value ^ (value >> 33n);
  const finish = (value) => fold(wrap(fold(wrap(fold(wrap(value)) * 0xff51afd7ed558ccdn)) * 0xc4ceb9fe1a85ec53n));
  const key = wrap(id * 0x87c37b91114253d5n);
  const second = BigInt(seed) ^ 8n;
  const first = wrap(wrap((key << 31n) | (key >> 33n)) * 0x4cf5ad432745937fn) ^ second;
  const [a, b] = [finish(first + second), finish(first + 2n * second)];
  return [a + b, a + 2n * b].flatMap((half) => [half, half >> 32n].map((part) => Number(BigInt.asUintN(32, part))));
}

/** `attributesOf(word)` gives the id of each column, and `vectorOf(word)` any static vector. */
export function cnnVectors(words, { tables, projection, blocks, window }, attributesOf, vectorOf) {
  const block = (x, { W, b, G, shift }) => normalize(maxout(dense(x, W, b), W.dims[1]), G, shift, 1e-8);
  const embedded = words.map((word) => {
    const hashed = attributesOf(word).flatMap((id, column) =>
      murmur128(id, 8 + column)
        .map((hash) => row(tables[column], hash % tables[column].dims[0]))
        .reduce(add),
    );
    return block(projection ? [...hashed, ...dense(vectorOf(word), projection)] : hashed, blocks[0]);
  });
  const nothing = zeros(tables[0].dims[1]);
  const padding = zeros(window * (blocks.length - 1)).map(() => nothing);
  let x = [...padding, ...embedded, ...padding];
  for (const layer of blocks.slice(1)) {
    const around = (at) => zeros(2 * window + 1).flatMap((_, offset) => x[at - window + offset] ?? nothing);
    x = x.map((vector, at) => add(vector, block(around(at), layer)));
  }
  return x.slice(padding.length, padding.length + words.length);
}

/** The BILUO state machine. Gives `[start, end, label]` for each entity. */
export function parse(words, vectors, { actions, projection, lower, upper }) {
  const [slots, units, pieces] = lower.W.dims;
  const cached = [
    lower.pad.data,
    ...vectors.map((vector) => dense(dense(vector, projection.W, projection.b), lower.W)),
  ];
  const entities = [];
  let open;
  words.forEach((word, at) => {
    const inside = open ? zeros(at - open.first).map((_, offset) => open.first + offset) : [];
    const context = [at, ...(slots === 3 && open ? [open.first, at - 1] : inside)];
    const features = zeros(slots).map((_, slot) => cached[(context[slot] ?? -1) + 1].slice(slot * units * pieces));
    const hidden = maxout(features.reduce(add, lower.b.data), pieces);
    const scores = upper ? dense(hidden, upper.W, upper.b) : hidden;
    const valid = actions
      .map((action, index) => ({ move: action[0], label: action.slice(2), score: scores[index] }))
      .filter(({ move, label }) => {
        if (move === "O") return !open;
        if (label === "" || (at === words.length - 1 && "BI".includes(move))) return false;
        return "IL".includes(move) ? open?.label === label : !open && !word.isSpace;
      });
    const { move, label } = valid.reduce((best, next) => (next.score > best.score ? next : best));
    if (move === "B" || move === "U") open = { first: at, label };
    if (move === "L" || move === "U") {
      entities.push([words[open.first].start, word.end, label]);
      open = undefined;
    }
  });
  return entities;
}
