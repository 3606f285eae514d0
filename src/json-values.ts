import { Tokenizer, TokenType, type ParsedTokenInfo } from "@streamparser/json";
import { LIMITS } from "./limits.ts";

/** One JSON value, not yet checked against the grammar. */
export interface JsonValue {
  text: string;
  /** If it is an object: where in `text` each of its own commas and colons stands. */
  marks: number[];
  line: number;
}

/** Hands numbers on as they were written. */
class LosslessTokenizer extends Tokenizer {
  protected override parseNumber(digits: string): number {
    return digits as unknown as number;
  }
}

/** Cuts a stream of JSON into its top-level values. With `unwrap`, an array's items count as such. */
export class JsonValues {
  readonly #tokenizer = new LosslessTokenizer();
  readonly #unwrap: boolean;
  readonly #ready: JsonValue[] = [];
  #open: JsonValue | undefined;
  #depth = 0;
  #inArray = false;
  #afterNumber = false;
  #line = 0;
  #unfinishedLength = 0;

  constructor(unwrap: boolean) {
    this.#unwrap = unwrap;
    this.#tokenizer.onToken = (token) => this.#add(token);
  }

  /** Whether the value being read has outgrown the limit of a row. */
  get overflows(): boolean {
    return this.#unfinishedLength > LIMITS.rowLength;
  }

  /** Whether the text so far stops short of a closing bracket. */
  get unfinished(): boolean {
    return this.#open !== undefined || this.#inArray;
  }

  /** The values that this text completes. Throws on characters that are not JSON. */
  write(text: string, line: number): JsonValue[] {
    this.#line = line;
    this.#unfinishedLength += text.length;
    this.#tokenizer.write(text);
    return this.#ready.splice(0);
  }

  #add({ token, value }: ParsedTokenInfo): void {
    if (!this.#open && this.#unwrap) {
      if (token === TokenType.COMMA) return;
      if (token === (this.#inArray ? TokenType.RIGHT_BRACKET : TokenType.LEFT_BRACKET)) {
        this.#inArray = !this.#inArray;
        return;
      }
    }
    const open = (this.#open ??= { text: "", marks: [], line: this.#line });
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) this.#depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#depth--;
    if (this.#depth === 1 && (token === TokenType.COMMA || token === TokenType.COLON))
      open.marks.push(open.text.length);
    // Two numbers in a row are an error, and must not run together into one.
    if (token === TokenType.NUMBER && this.#afterNumber) open.text += " ";
    this.#afterNumber = token === TokenType.NUMBER;
    open.text += token === TokenType.STRING ? JSON.stringify(value) : String(value);
    if (this.#depth > 0) return;
    this.#ready.push(open);
    this.#open = undefined;
    this.#depth = this.#unfinishedLength = 0;
  }
}
