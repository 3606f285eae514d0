import { type ByteFile, checkRange } from "../../bytes.ts";
import { invalidModel, SpanwiseError } from "../../errors.ts";
import { isCount, viewOf } from "../files.ts";

/** A tensor of a PyTorch state dict: a view on the float32 storage that has the key `storage`. */
export class PickledTensor {
  readonly storage: string;
  readonly offset: number;
  readonly dims: number[];
  readonly strides: number[];

  constructor(storage: string, offset: number, dims: number[], strides: number[]) {
    this.storage = storage;
    this.offset = offset;
    this.dims = dims;
    this.strides = strides;
  }
}

/** The only names that a pickle may use. They are markers: nothing is looked up or called. */
const ORDERED_DICT = Symbol("collections.OrderedDict");
const REBUILD_TENSOR = Symbol("torch._utils._rebuild_tensor_v2");
const FLOAT_STORAGE = Symbol("torch.FloatStorage");
const GLOBALS = [ORDERED_DICT, REBUILD_TENSOR, FLOAT_STORAGE];

/** en_core_web_trf's pickle has 26 kB. */
const MAX_BYTES = 2 ** 22;
const MAX_RANK = 8;

/** The part of pickle's stack machine, protocol 2, that `torch.save` uses for a state dict. */
class Machine {
  readonly #file: ByteFile;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #decoder = new TextDecoder();
  readonly #stack: unknown[] = [];
  readonly #marks: number[] = [];
  readonly #memo = new Map<number, unknown>();
  #at = 0;

  constructor(file: ByteFile, bytes: Uint8Array) {
    this.#file = file;
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
  }

  run(): unknown {
    const STOP = 0x2e;
    for (let opcode = this.#byte(); opcode !== STOP; opcode = this.#byte()) this.#step(opcode);
    return this.#pop(1)[0];
  }

  #step(opcode: number): unknown {
    const stack = this.#stack;
    switch (opcode) {
      case 0x80: // PROTO
        return this.#byte();
      case 0x28: // MARK
        return this.#marks.push(stack.length);
      case 0x63: // GLOBAL
        return stack.push(this.#global(`${this.#line()}.${this.#line()}`));
      case 0x52: // REDUCE
        return stack.push(this.#reduce(this.#pop(2)));
      case 0x62: // BUILD, which sets a state dict's metadata
        return this.#pop(1);
      case 0x51: // BINPERSID: the id stands for its storage
        return this.#top();
      case 0x58: // BINUNICODE
        return stack.push(this.#text(this.#long()));
      case 0x4a: // BININT
        return stack.push(this.#long() | 0);
      case 0x4b: // BININT1
        return stack.push(this.#byte());
      case 0x4d: // BININT2
        return stack.push(this.#view.getUint16(this.#take(2), true));
      case 0x88: // NEWTRUE
      case 0x89: // NEWFALSE
        return stack.push(opcode === 0x88);
      case 0x29: // EMPTY_TUPLE
        return stack.push([]);
      case 0x74: // TUPLE
        return stack.push(this.#popToMark());
      case 0x85: // TUPLE1
      case 0x86: // TUPLE2
      case 0x87: // TUPLE3
        return stack.push(this.#pop(opcode - 0x84));
      case 0x7d: // EMPTY_DICT
        return stack.push(new Map());
      case 0x73: // SETITEM
        return this.#setItems(this.#pop(2));
      case 0x75: // SETITEMS
        return this.#setItems(this.#popToMark());
      case 0x71: // BINPUT
        return this.#memo.set(this.#byte(), this.#top());
      case 0x72: // LONG_BINPUT
        return this.#memo.set(this.#long(), this.#top());
      case 0x68: // BINGET
        return stack.push(this.#memo.get(this.#byte()));
      case 0x6a: // LONG_BINGET
        return stack.push(this.#memo.get(this.#long()));
      case 0x69: // INST
        throw this.#refusal(`${this.#line()}.${this.#line()}`);
      default:
        throw this.#damage(`has the opcode 0x${opcode.toString(16)}, which no state dict needs`);
    }
  }

  #global(name: string): symbol {
    const marker = GLOBALS.find((known) => known.description === name);
    if (!marker) throw this.#refusal(name);
    return marker;
  }

  #reduce([callable, args]: unknown[]): unknown {
    if (callable === ORDERED_DICT) return new Map();
    if (callable !== REBUILD_TENSOR || !Array.isArray(args)) throw this.#damage("calls something that is no function");
    const [id, offset, dims, strides] = args;
    const isStorage = Array.isArray(id) && id[1] === FLOAT_STORAGE && typeof id[2] === "string";
    if (!isStorage || !isCount(offset) || !isShape(dims) || !isShape(strides) || dims.length !== strides.length) {
      throw this.#damage("has a malformed tensor");
    }
    return new PickledTensor(id[2], offset, dims, strides);
  }

  #setItems(items: unknown[]): void {
    const dict = this.#top();
    if (!(dict instanceof Map)) throw this.#damage("sets an item outside a dict");
    for (let index = 0; index < items.length; index += 2) dict.set(items[index], items[index + 1]);
  }

  #top(): unknown {
    if (this.#stack.length === 0) throw this.#damage("reads an empty stack");
    return this.#stack.at(-1);
  }

  #pop(count: number): unknown[] {
    if (count > this.#stack.length) throw this.#damage("reads an empty stack");
    return this.#stack.splice(-count);
  }

  #popToMark(): unknown[] {
    const mark = this.#marks.pop();
    if (mark === undefined) throw this.#damage("lacks a mark");
    return this.#stack.splice(mark);
  }

  #line(): string {
    const end = this.#bytes.indexOf(0x0a, this.#at);
    if (end < 0) throw this.#damage("is cut short");
    return this.#text(end + 1 - this.#at).slice(0, -1);
  }

  #text(length: number): string {
    const start = this.#take(length);
    return this.#decoder.decode(this.#bytes.subarray(start, start + length));
  }

  #byte(): number {
    return this.#bytes[this.#take(1)];
  }

  #long(): number {
    return this.#view.getUint32(this.#take(4), true);
  }

  #take(length: number): number {
    checkRange(this.#file, this.#at, length);
    this.#at += length;
    return this.#at - length;
  }

  #damage(finding: string): SpanwiseError {
    return invalidModel(this.#file.name, `its pickle ${finding}`);
  }

  #refusal(name: string): SpanwiseError {
    return new SpanwiseError(
      "INVALID_MODEL",
      `${this.#file.name} is refused: its pickle names ${JSON.stringify(name.slice(0, 200))}, and only float32 ` +
        "tensors are read. Nothing was executed. Use a model from a source that you trust.",
    );
  }
}

function isShape(value: unknown): value is number[] {
  return Array.isArray(value) && value.length <= MAX_RANK && value.every(isCount);
}

/** Reads a pickled state dict as data. */
export async function readStateDict(file: ByteFile): Promise<Map<string, PickledTensor>> {
  if (file.size > MAX_BYTES) throw invalidModel(file.name, "its pickle is far larger than any state dict");
  const dict = new Machine(file, await file.read(0, file.size)).run();
  if (
    dict instanceof Map &&
    [...dict].every(([key, item]) => typeof key === "string" && item instanceof PickledTensor)
  ) {
    return dict;
  }
  throw invalidModel(file.name, "its pickle is not a dict of tensors");
}
