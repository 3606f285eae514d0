// Whole pipelines, from text to entities.

import { readdirSync } from "node:fs";
import { Arena, type Entrant } from "../harness/arena.ts";
import { converted, onnxRuntimeInt8 } from "../harness/prepare.ts";
import { megabytes, printProfile, printTable, times } from "../harness/print.ts";
import type { Spec } from "../harness/protocol.ts";
import { agreement, type Document, race, readDocuments, type Settings } from "../harness/race.ts";

interface Contest {
  title: string;
  specs: Record<string, Spec>;
  /** The contenders that the others are given as ratios to. */
  peers: string[];
  documents: Document[];
  wordsPerTurn: number;
  /** Whose entities to compare with. */
  reference?: "trf" | "sm";
}

async function hold(
  { title, specs, peers, documents, wordsPerTurn, reference }: Contest,
  settings: Settings,
): Promise<void> {
  await Arena.with(settings.runtime, async (arena) => {
    const entrants: Entrant[] = [];
    for (const [name, spec] of Object.entries(specs).filter(([key]) => settings.only.test(key))) {
      entrants.push(
        await arena.enter(name, spec.engine === "spanwise" ? { ...spec, profile: settings.profile } : spec),
      );
    }
    const finishes = await race(entrants, documents, wordsPerTurn);
    const rows = [];
    for (const { entrant, wordsPerSecond, entities } of finishes) {
      const { peakBytes, profile } = await entrant.ask({ kind: "report" });
      const ratios = finishes
        .filter((peer) => peers.includes(peer.entrant.name))
        .map((peer) => [`to ${peer.entrant.name}`, times(wordsPerSecond / peer.wordsPerSecond)]);
      rows.push({
        contender: entrant.name,
        "words/s": wordsPerSecond,
        ...Object.fromEntries(ratios),
        ...(reference && {
          "F1 to spaCy": agreement(
            entities,
            documents.map((document) => document[reference]),
          ).toFixed(1),
        }),
        "first entity": `${(entrant.loadMilliseconds / 1000).toFixed(2)} s`,
        "peak memory": megabytes(peakBytes),
      });
      printProfile(entrant.name, profile);
    }
    const words = documents.reduce((sum, document) => sum + document.tokens.length, 0);
    printTable(`${title}: ${documents.length} documents, ${words} words`, rows);
  });
}

export function trf(settings: Settings): Promise<void> {
  const [model, fast] = [converted("en_core_web_trf", "exact"), converted("en_core_web_trf", "fast")];
  const graph = "checkpoints/export/encoder.onnx";
  const specs: Contest["specs"] = {
    "spanwise fast, 2 threads": { engine: "spanwise", model: fast, threads: 2 },
    "spanwise fast": { engine: "spanwise", model: fast },
    "spanwise exact": { engine: "spanwise", model },
    "spanwise unfused (tfjs)": { engine: "spanwise", model, fusions: false },
    "onnxruntime-web fp32": { engine: "onnxruntime-web", model, graph },
    "onnxruntime-web int8": { engine: "onnxruntime-web", model, graph: onnxRuntimeInt8() },
    "onnxruntime-node fp32": { engine: "onnxruntime-node", model, graph },
    spaCy: { engine: "spacy", model: "checkpoints/en_core_web_trf" },
  };
  const peers = ["spanwise fast", "onnxruntime-web fp32", "onnxruntime-web int8", "spaCy"];
  return hold(
    {
      title: "en_core_web_trf",
      specs,
      peers,
      documents: readDocuments(settings.every),
      wordsPerTurn: 600,
      reference: "trf",
    },
    settings,
  );
}

export function sm(settings: Settings): Promise<void> {
  const model = "checkpoints/en_core_web_sm";
  const specs: Contest["specs"] = {
    "spanwise fast": { engine: "spanwise", model: converted("en_core_web_sm", "fast") },
    "spanwise exact": { engine: "spanwise", model: converted("en_core_web_sm", "exact") },
    spaCy: { engine: "spacy", model },
  };
  return hold(
    {
      title: "en_core_web_sm",
      specs,
      peers: ["spaCy"],
      documents: readDocuments(),
      wordsPerTurn: 4000,
      reference: "sm",
    },
    settings,
  );
}

export function builtin(settings: Settings): Promise<void> {
  const model = "models/builtin";
  const ten = ["person", "company", "city", "country", "date", "product", "drug", "disease", "law", "event"];
  const hundred = [
    "",
    "local ",
    "foreign ",
    "famous ",
    "former ",
    "new ",
    "small ",
    "large ",
    "ancient ",
    "fictional ",
  ].flatMap((kind) => ten.map((type) => kind + type));
  const weights = readdirSync(model).filter((name) => /^encoder.*\.bin$/.test(name));
  const peer = {
    engine: "onnxruntime-web",
    model,
    graph: `${model}/encoder.onnx`,
    weights,
    encoderOnly: true,
  } as const;
  const specs: Contest["specs"] = {
    "spanwise, 10 types": { engine: "spanwise", model, types: ten },
    "spanwise, 100 types": { engine: "spanwise", model, types: hundred },
    "spanwise, fixed types": { engine: "spanwise", model },
    "onnxruntime-web, encoder alone": peer,
    "onnxruntime-web, encoder alone as fp32": { ...peer, foldWeights: true },
  };
  const peers = ["spanwise, 10 types", "onnxruntime-web, encoder alone", "onnxruntime-web, encoder alone as fp32"];
  return hold(
    {
      title: "The built-in model",
      specs,
      peers,
      documents: readDocuments(Math.ceil(settings.every / 8)),
      wordsPerTurn: 1000,
    },
    settings,
  );
}
