import { invalidModel, SpanwiseError } from "../../errors.ts";
import type { SpanHead } from "../../model/types.ts";
import type { EntityOptions, SelectOptions } from "../../types.ts";
import type { Compile, Decoder, EncodedWords, Encoder, NameEncoder, Span } from "../types.ts";
import { candidatesOf, chooseTypes, type Candidate } from "./candidates.ts";
import { SpanChunker } from "./chunks.ts";
import { askedTypes, checkedNested, thresholdsFor } from "./options.ts";
import { OverlapResolver } from "./overlaps.ts";
import { TypeVectors } from "./type-vectors.ts";

/** Keeps a document's scores, so that other thresholds need no second reading. */
export interface Recorder {
  push(run: EncodedWords): void;
  /** An option that is left out keeps the value that the scores were recorded with. */
  select(options?: SelectOptions): Span[];
}

/** Types and thresholds, ready for any number of documents. */
export interface SpanQuery {
  decoder(): Decoder;
  recorder(): Recorder;
}

export interface SpanFinder {
  prepare(options: EntityOptions): Promise<SpanQuery>;
}

export async function createSpanHead(
  head: SpanHead,
  encoder: Encoder & NameEncoder,
  compile: Compile,
): Promise<SpanFinder> {
  checkPorts(head);
  const program = await compile(head.spans);
  const typeVectors = new TypeVectors(encoder, await compile(head.types));

  async function prepare(options: EntityOptions): Promise<SpanQuery> {
    const types = askedTypes(options.types);
    const thresholds = thresholdsFor(types, options.threshold);
    const nested = checkedNested(options.nested);
    const names = types.map((type) => type.name);
    const { matrix, isKindOf } = await typeVectors.table(names, options.signal);

    function reader(take: (candidates: Candidate[], settled: number) => void): Decoder["push"] {
      const chunker = new SpanChunker(encoder.width, head.maxWidth);
      return (run) => {
        for (const chunk of chunker.chunks(run)) {
          const [logits] = program.run([...chunk.inputs, matrix]);
          take(candidatesOf(chunk, logits.data, thresholds), chunker.settled);
        }
      };
    }

    const spansOf = (resolver: OverlapResolver): Span[] =>
      resolver.finish().map(({ start, end, type, score }) => ({ start, end, label: types[type].label, score }));

    function decoder(): Decoder {
      const resolver = new OverlapResolver(nested);
      return {
        push: reader((candidates, settled) => resolver.add(chooseTypes(candidates, thresholds, isKindOf), settled)),
        finish: () => spansOf(resolver),
      };
    }

    function recorder(): Recorder {
      const recorded: Candidate[][] = [];
      return {
        push: reader((candidates) => recorded.push(candidates)),
        select(selection = {}) {
          const raised = thresholdsFor(types, selection.threshold, thresholds);
          const low = raised.findIndex((threshold, type) => threshold < thresholds[type]);
          if (low >= 0) {
            const finding = `Scores of "${types[low].label}" were kept from ${thresholds[low]} up, not ${raised[low]}`;
            throw new SpanwiseError("INVALID_OPTION", `${finding}. Call score with the lower threshold.`);
          }
          const resolver = new OverlapResolver(checkedNested(selection.nested, nested));
          resolver.add(chooseTypes(recorded.flat(), raised, isKindOf), Infinity);
          return spansOf(resolver);
        },
      };
    }

    return { decoder, recorder };
  }

  return { prepare };
}

function checkPorts({ spans, types }: SpanHead): void {
  if (spans.inputs.length !== 4 || spans.outputs.length !== 1) {
    throw invalidModel(spans.name, "it must map words, first, last and types to logits");
  }
  if (types.inputs.length !== 1 || types.outputs.length !== 3) {
    throw invalidModel(types.name, "it must map names to vectors, finer and broader");
  }
}
