import type { ByteFile } from "../../bytes.ts";
import { invalidModel, SpanwiseError } from "../../errors.ts";
import { isRecord, isStrings, unsupportedModel } from "../files.ts";
import { readConfig } from "../formats/config.ts";

export type Settings = Record<string, unknown>;

export interface Component {
  /** Also the name of its folder. */
  name: string;
  factory: string;
  settings: Settings;
}

/** The parts of a pipeline that decide its entities. */
export interface Plan {
  language: string;
  ner: Component;
  /** The component whose `model` file holds the encoder, which may be `ner` itself, and that encoder's settings. */
  encoder: { kind: "transformer" | "cnn"; component: Component; settings: Settings };
  /** In pipeline order. */
  rulers: (Component & { beforeNer: boolean })[];
}

/** Components that set no entity and cut no token. Like the parser's sentence boundaries, their work is left out. */
const BYSTANDERS = new Set([
  ..."tok2vec transformer curated_transformer tagger morphologizer parser beam_parser senter sentencizer".split(" "),
  ..."attribute_ruler lemmatizer trainable_lemmatizer textcat textcat_multilabel spancat".split(" "),
  ..."spancat_singlelabel span_finder entity_linker doc_cleaner".split(" "),
]);

const CNN_LISTENER = "spacy.Tok2VecListener.v1";
const TRANSFORMER_LISTENER = "spacy-curated-transformers.LastTransformerLayerListener.v1";
const PARSER = /^spacy(-legacy)?\.TransitionBasedParser\.v[12]$/;
const CNN = /^spacy(-legacy)?\.(Tok2Vec|HashEmbedCNN)\.v[12]$/;
const EMBEDDING = /^spacy(-legacy)?\.MultiHashEmbed\.v[12]$/;
const CONVOLUTION = /^spacy(-legacy)?\.MaxoutWindowEncoder\.v[12]$/;
export const SEE_DOCS = "docs/spacy.md lists what is supported.";

/** The registered function that a block of settings calls, as in `@architectures = "spacy.Tok2Vec.v2"`. */
export function functionOf(block: unknown): string | undefined {
  const name = isRecord(block) ? Object.entries(block).find(([key]) => key.startsWith("@"))?.[1] : undefined;
  return typeof name === "string" ? name : undefined;
}

/** Finds in config.cfg what has to run, and refuses by name whatever would change the entities and cannot run. */
export async function readPlan(config: ByteFile): Promise<Plan> {
  const file = config.name;
  const { nlp, components } = await readConfig(config, ["nlp", "components"]);

  function supported(block: unknown, role: string, known: string | RegExp): Settings {
    const name = functionOf(block);
    if (name === undefined) throw invalidModel(file, `it names no ${role}`);
    if (typeof known === "string" ? name === known : known.test(name)) return block as Settings;
    throw unsupportedModel(file, `the ${role} ${JSON.stringify(name)}`, SEE_DOCS);
  }

  function cnn(component: Component, block: unknown): Plan["encoder"] {
    const settings = supported(block, "encoder", CNN);
    if (functionOf(settings)?.includes(".Tok2Vec.")) {
      supported(settings.embed, "embedding", EMBEDDING);
      supported(settings.encode, "encoder", CONVOLUTION);
    }
    return { kind: "cnn", component, settings };
  }

  function transformer(component: Component): Plan["encoder"] {
    const prefix = "spacy-curated-transformers";
    const settings = supported(component.settings.model, "transformer", `${prefix}.RobertaTransformer.v1`);
    supported(settings.piece_encoder, "piece encoder", `${prefix}.ByteBpeEncoder.v1`);
    supported(settings.with_spans, "span getter", `${prefix}.WithStridedSpans.v1`);
    return { kind: "transformer", component, settings };
  }

  supported(nlp.tokenizer, "tokenizer", "spacy.Tokenizer.v1");
  for (const hook of ["before_creation", "after_creation", "after_pipeline_creation"]) {
    const name = functionOf(nlp[hook]);
    const advice = `If it leaves the entities alone, set ${hook} = null.`;
    if (name !== undefined) throw unsupportedModel(file, `the Python callback ${JSON.stringify(name)}`, advice);
  }

  const pipeline = enabledComponents(nlp, components, file);
  const ner = pipeline.find(({ factory }) => factory === "ner");
  const position = ner ? pipeline.indexOf(ner) : pipeline.length;
  for (const [index, component] of pipeline.entries()) {
    if (component === ner || component.factory === "entity_ruler" || isBystander(component, index > position)) continue;
    const what =
      component.factory === "ner" ? "a second ner component" : `the component ${JSON.stringify(component.factory)}`;
    const advice = `To tag without it, add ${JSON.stringify(component.name)} to the list "disabled" under [nlp].`;
    throw unsupportedModel(file, what, advice);
  }
  if (!ner) {
    throw new SpanwiseError(
      "UNSUPPORTED_MODEL",
      `${file} has no enabled "ner" component. Use a pipeline that has one.`,
    );
  }

  function upstream(listener: Settings, factory: string): Component {
    const name = listener.upstream ?? "*";
    const isSource = (other: Component) => (name === "*" ? other.factory === factory : other.name === name);
    const source = pipeline.slice(0, position).findLast(isSource);
    if (!source) throw invalidModel(file, `no enabled ${factory} component comes before ner, which listens to one`);
    return source;
  }

  function encoder(own: Component): Plan["encoder"] {
    const block = supported(own.settings.model, "architecture", PARSER).tok2vec as Settings;
    if (functionOf(block) === TRANSFORMER_LISTENER) {
      supported(block.pooling, "pooling", "reduce_mean.v1");
      return transformer(upstream(block, "curated_transformer"));
    }
    if (functionOf(block) !== CNN_LISTENER) return cnn(own, block);
    const source = upstream(block, "tok2vec");
    return cnn(source, source.settings.model);
  }

  const rulers = pipeline
    .map((component, index) => ({ ...component, beforeNer: index < position }))
    .filter(({ factory }) => factory === "entity_ruler");
  return { language: typeof nlp.lang === "string" ? nlp.lang : "xx", ner, encoder: encoder(ner), rulers };
}

function enabledComponents(nlp: Settings, components: Settings, file: string): Component[] {
  const { pipeline, disabled = [] } = nlp;
  if (!isStrings(pipeline) || !isStrings(disabled)) throw invalidModel(file, "it lists no pipeline under [nlp]");
  const off = new Set(disabled);
  return pipeline
    .filter((name) => !off.has(name))
    .map((name) => {
      const settings = components[name];
      if (!isRecord(settings) || typeof settings.factory !== "string") {
        throw invalidModel(file, `it names no factory for the component ${JSON.stringify(name)}`);
      }
      if (/[/\\]|^\.*$/.test(name))
        throw invalidModel(file, `${JSON.stringify(name)} cannot name a component's folder`);
      return { name, factory: settings.factory, settings };
    });
}

function isBystander({ factory, settings }: Component, afterNer: boolean): boolean {
  if (factory === "span_ruler") return !settings.annotate_ents;
  if (factory === "merge_entities") return afterNer;
  return BYSTANDERS.has(factory);
}
