// Tags the request's body, and reports the size of every WebAssembly memory that was made for it.
import { load } from "spanwise";

const memories = new Set();
const { Instance, Memory, instantiate } = WebAssembly;
function noting(value) {
  for (const each of [value, ...Object.values(value.exports ?? {})]) if (each instanceof Memory) memories.add(each);
  return value;
}
const construct = (target, args) => noting(new target(...args));
WebAssembly.Memory = new Proxy(Memory, { construct });
WebAssembly.Instance = new Proxy(Instance, { construct });
WebAssembly.instantiate = (...args) => instantiate(...args).then(noting);

// Where spanwise would let timers run, it awaits `Promise.resolve()` in a Worker. A real turn lets the inspector in.
const resolve = Promise.resolve.bind(Promise);
Promise.resolve = (...args) => (args.length > 0 ? resolve(...args) : scheduler.wait(1));

let loading;

export default {
  async fetch(request) {
    const ner = await (loading ??= load());
    const text = await request.text();
    const types = "person,organization,city,country,date,product,event,drug,law,money".split(",");
    const found = [await ner.entities(text), await ner.entities(text, { types })];
    return Response.json({
      lastEntities: found.map((entities) => entities.at(-1).text),
      wasmBytes: [...memories].reduce((sum, memory) => sum + memory.buffer.byteLength, 0),
    });
  },
};
