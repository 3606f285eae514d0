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
  /** Groups inside groups, in a regular expression of a model's tokenizer or ruler. */
  patternDepth: 100,
  /** The parts of one such expression, with its counted repeats written out. */
  patternStates: 500_000,
  /** Characters that those expressions may read in one run without a space: this many, and more for each in it. */
  patternSteps: 20_000_000,
  patternStepsPerCharacter: 64,
  /** The count in an entity ruler's operator, as in `{2,5}`. */
  rulerRepeats: 1000,
  /** One downloaded file, and all the files of an archive together. */
  downloadBytes: 4 * 2 ** 30,
  archiveEntries: 10_000,
  /** How many times its own size an archive may unpack to, once past 256 MiB. */
  archiveRatio: 20,
  /** UTF-16 units in one row of a table or one JSON record, with all its fields. */
  rowLength: 120_000_000,
  /** UTF-16 units of text in one HTML page. */
  pageLength: 20_000_000,
  /** A redactor's own terms, and the UTF-16 units in each. */
  terms: 1_000_000,
  termLength: 256,
  /** The placeholders of one redaction map. */
  placeholders: 1_000_000,
  /** The labels of one call of `train`. */
  trainingLabels: 200_000,
} as const;
