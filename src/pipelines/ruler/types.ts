import type { Word } from "../../text/types.ts";
import type { Span } from "../types.ts";

/** A word on its way through the rulers and the parser. The words of one entity share one Span. */
export interface Tagged {
  word: Word;
  entity: Span | undefined;
}

/** Takes a document's words in order, and hands each on once it has nothing more to say about it. */
export interface Stage<Item extends Tagged> {
  push(item: Item): void;
  end(): void;
}
