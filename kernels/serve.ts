import { CONTROL, TICKET_MASK } from "../src/backend/abi.ts";
import { type Routine, routine } from "./assembler.ts";
import { add, and, equal, fold, type I32, i32, less, mul, type Operand, sub } from "./instructions.ts";

/** A millisecond or two: longer than the last task of a job and the gap after it, where a wake-up would cost the most. */
const SPINS_BEFORE_SLEEP = 4_000_000;
const FOREVER = { type: "i32", text: "(i64.const -1)" } as const;

const atomic = (instruction: string, ...operands: Operand[]): I32 => ({
  type: "i32",
  text: fold(instruction, ...operands),
});

// Functions of their own: written inline, under Node 20's baseline compiler, the worker never works after a wait.
const sleep = routine("sleep", ["word", "seen"], (code, { word, seen }) =>
  code.emit("drop", atomic("memory.atomic.wait32", word, seen, FOREVER)),
);
const wake = routine("wake", ["word"], (code, { word }) => code.emit("drop", atomic("memory.atomic.notify", word, 1)));

/** A worker's whole life: claim tasks until the pool's generation changes. src/backend/pool.ts is the other side. */
const loop = routine("serve", ["control", "thread", "generation"], (code, { control, thread, generation }) => {
  const [tickets, unfinished] = [CONTROL.tickets, CONTROL.unfinished].map((at) => code.local(add(control, at)));
  const field = (offset: number): I32 => i32.atomicLoad(control, offset);
  const spins = code.local(i32.constant(0));
  code.emit("i32.atomic.store", add(control, CONTROL.serving, mul(thread, 4)), 1);

  const work = (left: I32): void => {
    const scratch = add(field(CONTROL.scratch), mul(thread, field(CONTROL.scratchStride)));
    const task = sub(field(CONTROL.tasks), left);
    code.emit(
      "call_indirect (param i32 i32 i32)",
      add(control, CONTROL.arguments),
      task,
      scratch,
      field(CONTROL.kernel),
    );
    code.when(equal(atomic("i32.atomic.rmw.sub", unfinished, 1), 1), () => code.call(wake, { word: unfinished }));
    spins.set(i32.constant(SPINS_BEFORE_SLEEP));
  };
  const idle = (seen: I32): void =>
    code.when(
      spins,
      () => spins.set(sub(spins, 1)),
      () => code.call(sleep, { word: tickets, seen }),
    );

  code.repeat(() => {
    const seen = code.local(i32.atomicLoad(tickets));
    const left = code.local(and(seen, TICKET_MASK));
    const current = code.local(equal(sub(seen, left), generation));
    code.when(current, () =>
      code.when(
        and(less(0, left), less(thread, field(CONTROL.threads))),
        // The job is read only after the claim, so a claim that lands in a later job is just as good.
        () => code.when(equal(atomic("i32.atomic.rmw.cmpxchg", tickets, seen, sub(seen, 1)), seen), () => work(left)),
        () => idle(seen),
      ),
    );
    return current;
  });
});

export const serve: Routine = { ...loop, exported: true };
