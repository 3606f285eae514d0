// Thirteen texts, against every value that spaCy computes on the way to their entities.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openBackend } from "../../src/backend/index.ts";
import { openModel } from "../../src/open.ts";
import { createCnnEncoder } from "../../src/pipelines/cnn/encoder.ts";
import { stringId } from "../../src/pipelines/cnn/hashes.ts";
import { createReaders } from "../../src/pipelines/ruler/attributes.ts";
import { createTransformerEncoder } from "../../src/pipelines/transformer/encoder.ts";
import { createTransitionHead } from "../../src/pipelines/transition/head.ts";
import { compile } from "../../src/runtime/compile.ts";
import { toCodePoints } from "../../src/text/offsets.ts";
import { createTokenizer } from "../../src/text/tokenizer.ts";
import { checkpoint, lacks } from "../support/needs.ts";
import { expectClose, FIXTURES, readFixtures } from "./support.ts";

const absent = lacks("spaCy's fixtures", FIXTURES);
const { fixtures = [], tolerances, tensor, action_names: actionNames } = absent ? {} : readFixtures();

/** The graph as far as its `count`th layer norm, where the embedding and each half of a layer end. */
function upToLayerNorm(graph, count) {
  const last = graph.nodes.filter(({ op }) => op === "LayerNormalization")[count - 1];
  const nodes = graph.nodes.slice(0, graph.nodes.indexOf(last) + 1);
  return { ...graph, nodes, outputs: [{ ...graph.outputs[0], name: last.outputs[0] }] };
}

/** The pipeline's own parts, put together so that what passes between them can be seen. */
async function openTracer(folder) {
  const model = await openModel(folder);
  const backend = await openBackend(1);
  const programs = [];
  const compileGraph = async (graph) => programs[programs.push(await compile(graph, backend, {})) - 1];
  let calls = [];
  async function compileWatched(graph) {
    const program = await compileGraph(graph);
    function* runBatch(batch) {
      const results = yield* program.runBatch(batch);
      calls.push(...batch.map((inputs, at) => ({ inputs, output: results[at][0].data.slice() })));
      return results;
    }
    return { name: program.name, inputs: program.inputs, outputs: program.outputs, runBatch };
  }
  const create = model.encoder.kind === "cnn" ? createCnnEncoder : createTransformerEncoder;
  const encoder = await create(model.encoder, compileWatched);
  const head = await createTransitionHead(model.transition, encoder.width, compileGraph);
  const tokenizer = createTokenizer(model.words);

  async function trace(text) {
    calls = [];
    const seen = { calls, words: [], vectors: [], cached: [], steps: [] };
    const decoder = head.decoder({
      // Each run of words has the padding row again.
      features: ({ dims, data }) => seen.cached.push(data.slice(seen.cached.length > 0 ? data.length / dims[0] : 0)),
      step: ({ context, scores, action }) => seen.steps.push({ context: [...context], scores: [...scores], action }),
    });
    for await (const run of encoder.encode(tokenizer.blocks(text))) {
      seen.words.push(...run.words);
      seen.vectors.push(run.vectors.slice());
      decoder.push(run);
    }
    return { spans: decoder.finish(), ...seen };
  }

  function dispose() {
    for (const program of programs) program.dispose();
    backend.dispose();
  }
  return { model, trace, compileGraph, dispose };
}

const joined = (parts) => parts.flatMap((part) => [...part]);

for (const [name, key] of [
  ["en_core_web_trf", "trf"],
  ["export", "trf"],
  ["en_core_web_sm", "sm"],
]) {
  describe.skipIf(absent || lacks(`the fixtures of ${name}`, checkpoint(name)))(name, () => {
    let tracer;
    beforeAll(async () => {
      tracer = await openTracer(checkpoint(name));
    });
    afterAll(() => tracer?.dispose());

    test("has spaCy's actions", () => {
      expect(fixtures).toHaveLength(13);
      expect(tracer.model.transition.actions).toEqual(actionNames[key]);
    });

    test.each(fixtures)("$id", async ({ id, text, tokens, spaces, [key]: wanted }) => {
      const of = (part) => tensor(`${id}.${key}.${part}`);
      const { words, calls, vectors, cached, steps, spans } = await tracer.trace(text);
      const offsetsOf = ({ start, end }) => [start, end].map(toCodePoints(text));
      expect(words.map(offsetsOf)).toEqual(tokens);
      expect(words.map(({ spaceAfter }) => spaceAfter)).toEqual(spaces);

      if (key === "trf") {
        const windows = wanted.windows.map(([start, end]) => wanted.piece_ids.slice(start, end));
        expect(calls.map(({ inputs }) => [...inputs[0].data])).toEqual(windows);
        for (const [index, { output }] of calls.entries()) {
          if (wanted.piece_ids.length <= 144) expectClose(output, of(`window${index}`), tolerances.window, "window");
        }
      } else {
        const readers = ["NORM", "PREFIX", "SUFFIX", "SHAPE"].map(createReaders(tracer.model.encoder.features.norms));
        const features = words.map((word) => readers.map((read) => read({ word })));
        const decimal = ({ high, low }) => `${(BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)}`;
        expect(features).toEqual(wanted.features);
        expect(features.map((row) => row.map(stringId).map(decimal))).toEqual(wanted.feature_ids);
      }

      if (text !== "") {
        expectClose(joined(vectors), of("words"), tolerances.words, "word vectors");
        expectClose(joined(cached), of("cached"), tolerances.cached, "precompute");
        expectClose(joined(steps.map(({ scores }) => scores)), of("scores"), tolerances.scores, "scores");
      }
      expect(steps.map(({ context }) => context)).toEqual(wanted.contexts);
      expect(steps.map(({ action }) => action)).toEqual(wanted.actions);
      expect(spans.map((span) => [...offsetsOf(span), span.label])).toEqual(wanted.entities);
    });

    test.each(
      key === "trf"
        ? [
            ["embeddings", 1],
            ["layer0", 3],
          ]
        : [["embedded", 1]],
    )("has spaCy's %s inside the encoder", async (part, layerNorms) => {
      const program = await tracer.compileGraph(upToLayerNorm(tracer.model.encoder.graph, layerNorms));
      const [{ inputs }] = (await tracer.trace(fixtures.find(({ id }) => id === "simple").text)).calls;
      expectClose(program.run(inputs)[0].data, tensor(`simple.${key}.${part}`), tolerances.window, part);
    });
  });
}
