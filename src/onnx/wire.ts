import protobuf from "protobufjs/minimal.js";
import { type ByteFile, sliceFile } from "../bytes.ts";
import { invalidModel, SpanwiseError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

export const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;
const BLOCK_BYTES = 1 << 16;
/** A tag and a varint. */
const LONGEST_HEADER = 15;
const MOST_FIELDS = 2_000_000;

/** A number, or the place of a length-delimited field's bytes. */
type Field = number | { start: number; size: number };

const decoder = new TextDecoder();

function readInteger(reader: protobuf.Reader): number {
  return protobuf.util.LongBits.from(reader.int64()).toNumber();
}

/** One protobuf file, read block by block. Payloads that nobody asks for, such as weights, are stepped over. */
export class WireFile {
  readonly file: ByteFile;
  #block: Uint8Array = new Uint8Array();
  #blockStart = 0;
  #fieldCount = 0;
  #bytesRead = 0;

  constructor(file: ByteFile) {
    this.file = file;
  }

  async message(start: number, size: number): Promise<Message> {
    const fields = new Map<number, Field[]>();
    const end = start + size;
    for (let at = start; at < end;) {
      if (++this.#fieldCount > MOST_FIELDS) throw this.#tooLarge();
      const header = await this.#peek(at, Math.min(LONGEST_HEADER, end - at));
      const { number, field, length } = this.decode(header, (reader) => readField(reader, at));
      at += length;
      if (at > end) throw invalidModel(this.file.name, "it is truncated, or is not an ONNX file");
      if (!fields.has(number)) fields.set(number, []);
      fields.get(number)?.push(field);
    }
    return new Message(this, fields);
  }

  bytes(start: number, size: number): Promise<Uint8Array> {
    if ((this.#bytesRead += size) > LIMITS.graphBytes) throw this.#tooLarge();
    return this.#peek(start, size);
  }

  decode<T>(bytes: Uint8Array, read: (reader: protobuf.Reader) => T): T {
    try {
      return read(new protobuf.Reader(bytes));
    } catch (cause) {
      throw invalidModel(this.file.name, "it is damaged, or is not an ONNX file", cause);
    }
  }

  async #peek(start: number, size: number): Promise<Uint8Array> {
    if (start < this.#blockStart || start + size > this.#blockStart + this.#block.length) {
      this.#block = await this.file.read(start, Math.max(size, Math.min(BLOCK_BYTES, this.file.size - start)));
      this.#blockStart = start;
    }
    return this.#block.subarray(start - this.#blockStart, start - this.#blockStart + size);
  }

  #tooLarge(): SpanwiseError {
    return new SpanwiseError(
      "LIMIT_EXCEEDED",
      `${this.file.name} has more than ${LIMITS.graphBytes / 2 ** 20} MiB or ${MOST_FIELDS} fields beside its raw ` +
        "weights. Save it with the weights as raw or external data.",
    );
  }
}

function readField(reader: protobuf.Reader, at: number): { number: number; field: Field; length: number } {
  const tag = reader.uint32();
  const number = tag >>> 3;
  if (number === 0) throw new RangeError("field number 0");
  const scalar = (field: number) => ({ number, field, length: reader.pos });
  switch (tag & 7) {
    case WIRE.varint:
      return scalar(readInteger(reader));
    case WIRE.fixed32:
      return scalar(reader.float());
    case WIRE.fixed64:
      return scalar(reader.double());
    case WIRE.bytes: {
      const size = readInteger(reader);
      if (size < 0) throw new RangeError("negative length");
      return { number, field: { start: at + reader.pos, size }, length: reader.pos + size };
    }
    default:
      throw new RangeError(`wire type ${tag & 7}`);
  }
}

/** A message's fields, by number. */
export class Message {
  readonly #wire: WireFile;
  readonly #fields: Map<number, Field[]>;

  constructor(wire: WireFile, fields: Map<number, Field[]>) {
    this.#wire = wire;
    this.#fields = fields;
  }

  number(id: number): number | undefined {
    return this.#fields.get(id)?.findLast((field) => typeof field === "number");
  }

  /** A repeated field, packed or not. */
  async numbers(id: number, kind: "integer" | "float"): Promise<number[]> {
    const values: number[] = [];
    for (const field of this.#fields.get(id) ?? []) {
      if (typeof field === "number") values.push(field);
      else {
        this.#wire.decode(await this.#wire.bytes(field.start, field.size), (reader) => {
          while (reader.pos < reader.len) values.push(kind === "float" ? reader.float() : readInteger(reader));
        });
      }
    }
    return values;
  }

  async strings(id: number): Promise<string[]> {
    const strings: string[] = [];
    for (const { start, size } of this.#places(id)) strings.push(decoder.decode(await this.#wire.bytes(start, size)));
    return strings;
  }

  async string(id: number): Promise<string> {
    return (await this.strings(id)).at(-1) ?? "";
  }

  async *messages(id: number): AsyncGenerator<Message> {
    for (const { start, size } of this.#places(id)) yield await this.#wire.message(start, size);
  }

  async message(id: number): Promise<Message | undefined> {
    const place = this.#places(id).at(-1);
    return place && this.#wire.message(place.start, place.size);
  }

  /** A field's bytes, unread. */
  payloads(id: number): ByteFile[] {
    return this.#places(id).map(({ start, size }) => sliceFile(this.#wire.file, start, size));
  }

  #places(id: number): { start: number; size: number }[] {
    return (this.#fields.get(id) ?? []).filter((field) => typeof field !== "number");
  }
}
