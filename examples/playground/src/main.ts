import type { Entity } from "spanwise";
import { colourClass, renderEntities, STYLES } from "spanwise/render";
import type { Query, Reply } from "./messages.ts";
import { SAMPLES } from "./samples.ts";

/** Past this, a tab spends longer laying out highlights than anyone would wait. */
const LONGEST_TEXT = 500_000;
const TYPING_PAUSE_MS = 250;

const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const text = byId<HTMLTextAreaElement>("text");
const [types, threshold, nested, file] = ["types", "threshold", "nested", "file"].map(byId<HTMLInputElement>);
const [output, legend, passage, status, error] = ["output", "legend", "passage", "status", "error"].map(byId);
const progress = byId<HTMLProgressElement>("progress");
const exportButton = byId<HTMLButtonElement>("export");

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
let asked: Query | undefined;
let shown: (Query & { entities: Entity[] }) | undefined;
let modelFailed = false;
let typingTimer = 0;

function ask(): void {
  clearTimeout(typingTimer);
  if (modelFailed) return;
  asked = {
    id: (asked?.id ?? 0) + 1,
    text: text.value,
    types: [...new Set(types.value.split(",").map((type) => type.trim()))].filter(Boolean),
    threshold: threshold.valueAsNumber,
    nested: nested.checked,
  };
  byId("threshold-value").textContent = asked.threshold.toFixed(2);
  byId<HTMLFieldSetElement>("selection").disabled = asked.types.length === 0;
  for (const [index, button] of sampleButtons.entries())
    button.ariaPressed = String(SAMPLES[index].text === asked.text);
  if (asked.text.length > LONGEST_TEXT) return showError(tooLong("This text"));
  output.ariaBusy = "true";
  worker.postMessage(asked);
}

function askSoon(): void {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(ask, TYPING_PAUSE_MS);
}

function show(query: Query, { entities, milliseconds, reused }: Extract<Reply, { kind: "entities" }>): void {
  shown = { ...query, entities };
  const labels = query.types.length > 0 ? query.types : [...new Set(entities.map(({ label }) => label))];
  passage.innerHTML = renderEntities(query.text, entities, { labels });
  legend.replaceChildren(
    ...labels.map((label, index) => {
      const count = entities.filter((entity) => entity.label === label).length;
      const item = create("li", { className: colourClass(index) });
      item.classList.toggle("unused", count === 0);
      item.append(create("b", { textContent: label }), ` ${count}`);
      return item;
    }),
  );
  const found = `${entities.length} ${entities.length === 1 ? "entity" : "entities"}`;
  const how = reused ? ", from the same scores" : ` in ${Math.ceil(milliseconds)} ms`;
  status.textContent = query.text.trim() === "" ? "The entities of your text appear here." : found + how;
  error.hidden = true;
  exportButton.disabled = false;
  output.ariaBusy = "false";
}

function showError(message: string): void {
  error.textContent = message;
  error.hidden = false;
  exportButton.disabled = true;
  for (const element of [legend, passage, status]) element.replaceChildren();
  output.ariaBusy = "false";
}

function failToLoad(reason: string): void {
  modelFailed = progress.hidden = true;
  showError(`The model did not load. ${reason}`);
}

const tooLong = (what: string) =>
  `${what} is over ${LONGEST_TEXT.toLocaleString("en")} characters. For longer ones, use the command “spanwise tag”.`;

async function open(chosen: File | undefined): Promise<void> {
  if (!chosen) return;
  // UTF-8 takes at most three bytes for each unit of a string.
  if (chosen.size > 3 * LONGEST_TEXT) return showError(tooLong(chosen.name));
  try {
    text.value = new TextDecoder("utf-8", { fatal: true }).decode(await chosen.arrayBuffer());
  } catch {
    return showError(`${chosen.name} is not UTF-8 text. Save it as that, or copy its text and paste it here.`);
  }
  ask();
}

function exportJson(): void {
  const { id: _id, ...result } = shown!;
  const href = URL.createObjectURL(new Blob([JSON.stringify(result, null, 2)], { type: "application/json" }));
  create("a", { href, download: "entities.json" }).click();
  URL.revokeObjectURL(href);
}

function create<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>) {
  return Object.assign(document.createElement(tag), properties);
}

function useSample(sample: (typeof SAMPLES)[number]): void {
  text.value = sample.text;
  types.value = sample.types;
  ask();
}

const sampleButtons = SAMPLES.map((sample) =>
  create("button", { type: "button", textContent: sample.name, onclick: () => useSample(sample) }),
);

worker.addEventListener("error", (event) => failToLoad(event.message ?? "Reload the page to try again."));
worker.addEventListener("message", ({ data: reply }: MessageEvent<Reply>) => {
  if (reply.kind === "progress") {
    Object.assign(progress, { max: reply.total, value: reply.loaded });
    // Whole steps of five, so that a screen reader is not flooded.
    status.textContent = `Loading the model: ${5 * Math.floor(reply.loaded / 5e6)} of ${Math.ceil(reply.total / 1e6)} MB`;
  } else if (reply.kind === "ready") {
    progress.hidden = true;
    status.textContent = "Reading…";
  } else if (reply.kind === "error" && reply.id === undefined) {
    failToLoad(reply.message);
  } else if (asked && reply.id === asked.id) {
    if (reply.kind === "entities") show(asked, reply);
    else showError(reply.message);
  }
});

for (const field of [text, types]) field.addEventListener("input", askSoon);
for (const control of [threshold, nested]) control.addEventListener("input", ask);
exportButton.addEventListener("click", exportJson);
byId("browse").addEventListener("click", () => file.click());
file.addEventListener("change", () => open(file.files?.[0]).then(() => (file.value = "")));

for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    // Dragged text is left to the field under the pointer.
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    text.classList.toggle("target", type === "dragover");
    if (type === "drop") void open(event.dataTransfer.files[0]);
  });
}

document.head.append(create("style", { textContent: STYLES }));
byId("samples").append(...sampleButtons);
useSample(SAMPLES[0]);
