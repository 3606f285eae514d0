import type { TransitionHead } from "../../model/types.ts";
import type { Tensor } from "../../runtime/types.ts";
import type { Ruler, Stage } from "../ruler/types.ts";
import type { Compile, Decoder, Span } from "../types.ts";
import { Actions } from "./actions.ts";
import { Parser, type ParserWord, type Step } from "./parser.ts";
import { Scorer } from "./scorer.ts";

/** Sees a decoder's intermediate values, to compare them with spaCy's. */
export interface Observer {
  /** [words + 1, slots, ...] for each run. */
  features?(features: Tensor): void;
  step?: (step: Step) => void;
}

export interface TransitionTagger {
  labels: string[];
  decoder(observer?: Observer): Decoder;
}

export interface TransitionOptions {
  /**
   * Passes over words without pieces, such as a no-break space, and ends no entity in whitespace. spaCy does neither,
   * so this is only for models of our own.
   */
  ignoresBlanks?: boolean;
}

export async function createTransitionHead(
  head: TransitionHead,
  width: number,
  compile: Compile,
  { ignoresBlanks = false }: TransitionOptions = {},
): Promise<TransitionTagger> {
  const actions = new Actions(head.actions);
  const rulers = head.rulers === undefined ? [] : (await import("../ruler/ruler.ts")).compileRulers(head.rulers);
  const scorer = await Scorer.create(head, width, compile);

  function decoder(observer?: Observer): Decoder {
    const spans: Span[] = [];
    let solidEnd = 0;
    const collector: Stage<ParserWord> = {
      push({ word, entity }) {
        if (!word.isSpace) solidEnd = word.end;
        else if (entity && ignoresBlanks) entity.end = solidEnd;
        if (entity && entity !== spans.at(-1)) spans.push(entity);
      },
      end() {},
    };
    const chain = (position: Ruler["position"], last: Stage<ParserWord>) =>
      rulers.reduceRight((next, ruler) => (ruler.position === position ? ruler.stage(next) : next), last);
    const first = chain("before", new Parser(actions, scorer, chain("after", collector), observer?.step));
    let index = 0;
    return {
      push({ words, vectors, encoded }) {
        const tensor = scorer.featuresOf(vectors);
        observer?.features?.(tensor);
        const features = tensor.data as Float32Array;
        for (const [at, word] of words.entries()) {
          if (ignoresBlanks && !encoded[at]) continue;
          first.push({ word, entity: undefined, features, row: at + 1, index: index++ });
        }
      },
      finish() {
        first.end();
        return spans;
      },
    };
  }

  const labels = new Set([...actions.labels, ...rulers.flatMap((ruler) => ruler.labels)]);
  return { labels: [...labels].sort(), decoder };
}
