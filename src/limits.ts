/** Past these, spanwise refuses with LIMIT_EXCEEDED. Each stands in docs/limits.md. */
export const LIMITS = {
  /** UTF-16 units in one text. */
  textLength: 100_000_000,
  types: 256,
  typeLength: 200,
  threads: 64,
  /** All the weights of one graph, as stored. WebAssembly addresses 4 GiB, and activations need some of it. */
  weightBytes: 3 * 2 ** 30,
  /** An ONNX file without its weights. */
  graphBytes: 64 * 2 ** 20,
  /** A manifest, vocabulary or other table that is parsed whole. */
  tableBytes: 128 * 2 ** 20,
} as const;
