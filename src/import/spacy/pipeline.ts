import type { Model } from "../../model/types.ts";
import { requiredFile } from "../files.ts";
import { readMsgpack } from "../formats/msgpack.ts";
import { readThincModel } from "../formats/thinc.ts";
import { readRuler } from "../ruler.ts";
import { readCnn } from "./cnn.ts";
import { readActions, readHead } from "./head.ts";
import { type Pipeline, readPackageName } from "./locate.ts";
import { readPlan } from "./plan.ts";
import { readRoberta, robertaSettings } from "./roberta.ts";
import { wordRules } from "./word-rules.ts";

export async function importPipeline({ files, config }: Pipeline): Promise<Model> {
  const plan = await readPlan(config);
  const tokenizer = await requiredFile(files, "tokenizer");
  const words = wordRules(await readMsgpack(tokenizer), tokenizer.name);
  const rulers = await Promise.all(plan.rulers.map((ruler) => readRuler(files, ruler, plan.language, words)));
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
  const transition = await readHead(ner, actions, width);
  return { name, words, encoder, transition: rulers.length > 0 ? { ...transition, rulers } : transition };
}
