import { openBackend } from "../../src/backend/index.ts";
import { atPrecision } from "../../src/engine.ts";
import { openModel } from "../../src/open.ts";
import { createRecognizer } from "../../src/recognizer/recognizer.ts";
import { compile } from "../../src/runtime/compile.ts";
import type { Profile } from "../../src/runtime/program.ts";
import type { Contender, Found, Host, Spec } from "../harness/protocol.ts";

export async function startPipeline(spec: Spec & { engine: "spanwise" }, host: Host): Promise<Contender> {
  const { precision, fusions, types, threads = 1 } = spec;
  const profile: Profile | undefined = spec.profile ? new Map() : undefined;
  const ner = await createRecognizer(await openModel(host.locate(spec.model)), {
    precision,
    fusions,
    threads,
    profile,
  });
  return {
    async tag(texts) {
      const entities: Found[][] = [];
      for await (const found of ner.pipe(texts, { types, offsets: "codepoints" })) {
        entities.push(found.map(({ start, end, label }) => [start, end, label]));
      }
      return { entities };
    },
    report: () => ({ profile: profile && [...profile] }),
  };
}

export async function startEncoder(spec: Spec & { engine: "spanwise-encoder" }, host: Host): Promise<Contender> {
  const { encoder } = atPrecision(await openModel(host.locate(spec.model)), spec.precision);
  const program = await compile(encoder.graph, await openBackend(spec.threads ?? 1), { fusions: spec.fusions });
  return { encode: async (ids) => program.run([{ dims: [1, ids.length], data: Int32Array.from(ids) }]) };
}
