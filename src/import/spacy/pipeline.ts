import type { Model } from "../../model/types.ts";
import { requiredFile, unsupportedModel } from "../files.ts";
import { readMsgpack } from "../formats/msgpack.ts";
import { readThincModel } from "../formats/thinc.ts";
import { readCnn } from "./cnn.ts";
import { readActions, readHead } from "./head.ts";
import { type Pipeline, readPackageName } from "./locate.ts";
import { readPlan } from "./plan.ts";
import { readRoberta, robertaSettings } from "./roberta.ts";
import { wordRules } from "./word-rules.ts";

export async function importPipeline({ files, config }: Pipeline): Promise<Model> {
  const plan = await readPlan(config);
  if (plan.rulers.length > 0) throw unsupportedModel(config.name, "an entity_ruler", "Disable it.");
  const tokenizer = await requiredFile(files, "tokenizer");
  const words = wordRules(await readMsgpack(tokenizer), tokenizer.name);
  const actions = await readActions(await requiredFile(files, `${plan.ner.name}/moves`));
  const ner = await readThincModel(await requiredFile(files, `${plan.ner.name}/model`));
  const { kind, component, settings } = plan.encoder;
  const source =
    component === plan.ner ? ner : await readThincModel(await requiredFile(files, `${component.name}/model`));
  const { encoder, width } =
    kind === "cnn"
      ? await readCnn(source, files, plan)
      : await readRoberta(source, robertaSettings(settings, config.name));
  const name = (await readPackageName(files))?.name ?? files.name;
  return { name, words, encoder, transition: await readHead(ner, actions, width) };
}
