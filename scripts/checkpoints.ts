// Fills the ignored checkpoints/ folder from conda-forge. Whatever is there already is left alone.
//   npm run checkpoints            en_core_web_trf, _sm and _md, as pipeline folders
//   npm run checkpoints -- --all   also a Python with spaCy, the ONNX export and small pipelines trained with spaCy
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const VERSION = "3.8.0";
const MODELS = ["en_core_web_trf", "en_core_web_sm", "en_core_web_md"];
const PYTHON = "python=3.11";
const TOOLS = ["spacy=3.8", "pytorch=*=cpu*", "onnx", "onnxruntime", "click", "safetensors"];

const fromRoot = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const checkpoint = (name: string) => fromRoot(`checkpoints/${name}`);
const packageOf = (model: string) => `spacy-model-${model}=${VERSION}`;
const remove = (path: string) => rmSync(path, { recursive: true, force: true });

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function run(command: string, args: string[]): void {
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1" };
  const { status, error } = spawnSync(command, args, { stdio: "inherit", env });
  if (status !== 0) fail(`${[command, ...args].join(" ")} failed${error ? `: ${error.message}` : "."}`);
}

function createEnvironment(prefix: string, packages: string[]): void {
  const conda = ["micromamba", "mamba", "conda"].find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!conda) {
    fail(
      "The checkpoints come from conda-forge, and none of micromamba, mamba and conda is on the PATH.\n" +
        "Install one (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html), then try again.",
    );
  }
  remove(prefix);
  run(conda, [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    ...packages,
  ]);
}

function fetchModels(): void {
  const missing = MODELS.filter((model) => !existsSync(checkpoint(model)));
  if (missing.length === 0) return;
  console.log(`Fetching ${missing.join(", ")}`);
  const prefix = checkpoint("packages.partial");
  // conda places a Python package by the Python beside it. That one is never run, so it needs no libraries.
  createEnvironment(prefix, ["--no-deps", PYTHON, ...missing.map(packageOf)]);
  const paths = readdirSync(prefix, { recursive: true, encoding: "utf8" });
  for (const model of missing) {
    const pipeline = paths.find((path) => basename(path) === `${model}-${VERSION}`);
    if (!pipeline) fail(`${packageOf(model)} holds no pipeline folder.`);
    remove(checkpoint(model));
    renameSync(join(prefix, pipeline), checkpoint(model));
  }
  remove(prefix);
}

/** An environment cannot be moved, so a half-made one is known by its failing to import. */
function installPython(): void {
  const probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))";
  if (spawnSync(checkpoint("python/bin/python"), ["-c", probe, "spacy", "onnxruntime", ...MODELS]).status === 0) return;
  console.log("Installing Python with spaCy");
  createEnvironment(checkpoint("python"), [PYTHON, ...TOOLS, ...MODELS.map(packageOf)]);
}

/** Has a Python script write a folder, which gets its name only once it is whole. */
function generate(name: string, script: string): void {
  if (existsSync(checkpoint(name))) return;
  console.log(`Writing checkpoints/${name}`);
  const partial = checkpoint(`${name}.partial`);
  remove(partial);
  run(checkpoint("python/bin/python"), [script, partial]);
  renameSync(partial, checkpoint(name));
}

const { values } = parseArgs({ options: { all: { type: "boolean" } } });
const exporter = fromRoot("../shared/spacy/export_onnx.py");
if (values.all && !existsSync(exporter)) fail(`--all needs the reference material, and ${exporter} is missing.`);
mkdirSync(checkpoint(""), { recursive: true });
fetchModels();
if (values.all) {
  installPython();
  generate("export", exporter);
  generate("trained", fromRoot("scripts/checkpoints_train.py"));
}
console.log("checkpoints/ is ready.");
