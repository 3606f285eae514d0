// spanwise beside spaCy itself, run on the same folders and texts.
import { beforeAll, describe, expect, test } from "vitest";
import { checkpoint, lacks } from "../support/needs.ts";
import { AWKWARD_TEXTS, LONG_TEXT, nameAfter } from "./awkward-texts.ts";
import { annotate, EWT, expectSame, PYTHON, python, readEwt } from "./support.ts";

function compare(title, names, textsOf) {
  const folders = names.map(checkpoint);
  describe.skipIf(lacks(title, PYTHON, EWT, ...folders))(title, () => {
    let texts;
    let answers;
    beforeAll(() => {
      texts = textsOf();
      answers = python("annotate.py", folders, texts);
    });

    test.each(names.map((name, index) => [name, index]))("%s equals spaCy", { timeout: 300_000 }, async (_, index) => {
      expect(answers[index].flatMap(({ entities }) => entities).length).toBeGreaterThan(20);
      expectSame(await annotate(folders[index], texts), answers[index], texts);
    });
  });
}

// A CNN's first run of words ends at 256.
compare("awkward texts through the CNNs", ["en_core_web_sm", "en_core_web_md"], () => [
  ...AWKWARD_TEXTS,
  LONG_TEXT,
  ...Array.from({ length: 20 }, (_, offset) => nameAfter(242 + offset)),
]);

// The name lies across each edge of the first two windows.
compare("awkward texts through the transformer", ["en_core_web_trf"], () => [
  ...AWKWARD_TEXTS,
  LONG_TEXT.slice(-2000),
  ...[104, 144, 248].map((edge) => nameAfter(edge - 4)),
]);

compare(
  "pipelines trained with spaCy on other labels",
  ["listener", "own_tok2vec", "static_vectors", "legacy_vectors", "six_slots", "added_labels", "rulers"].map(
    (name) => `trained/${name}`,
  ),
  () => [
    ...AWKWARD_TEXTS,
    ...readEwt()
      .slice(0, 80)
      .map(({ text }) => text),
  ],
);
