import { mkdir, mkdtemp, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { SpanwiseError } from "../../errors.ts";
import { MANIFEST } from "../../model/manifest.ts";
import { checkPath, isInside } from "../../store/paths.ts";
import { fileError, statIfThere } from "./disk.ts";

const STAGING = ".spanwise-unfinished-";

/** The files of the model that is there now. Anything but a model or an empty folder is refused. */
async function replaceableFiles(folder: string): Promise<string[]> {
  if (statIfThere(folder)?.isDirectory()) {
    if ((await readdir(folder)).every((name) => name.startsWith(STAGING))) return [];
    const manifest = await readFile(join(folder, MANIFEST), "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    if (manifest?.format === "spanwise") return Object.keys(manifest.files ?? {}).filter(isInside);
  }
  throw new SpanwiseError("FILE_ERROR", `${folder} exists and is not a spanwise model. Give a new or empty folder.`);
}

async function writeDurably(path: string, bytes: Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const handle = await open(path, "w");
  try {
    await handle.writeFile(bytes);
    await handle.datasync();
  } finally {
    await handle.close();
  }
}

export async function writeFolder(path: string, files: AsyncIterable<[string, Uint8Array]>): Promise<void> {
  const folder = resolve(path);
  const onDisk = <T>(work: Promise<T>) => work.catch((error) => Promise.reject(fileError("write", folder, error)));
  const oldNames = statIfThere(folder) && (await onDisk(replaceableFiles(folder)));
  // A folder that exists may be a mount point or someone's working directory, so it is filled, never swapped.
  const parent = oldNames ? folder : dirname(folder);
  await onDisk(mkdir(parent, { recursive: true }));
  const staging = await onDisk(mkdtemp(join(parent, STAGING)));
  const staged = join(staging, basename(folder));
  try {
    await onDisk(mkdir(staged));
    const names = new Set<string>();
    for await (const [name, bytes] of files) {
      checkPath(name, folder);
      names.add(name);
      await onDisk(writeDurably(join(staged, name), bytes));
    }
    await onDisk(oldNames ? replaceFiles(folder, oldNames, staged, names) : rename(staged, folder));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The manifest moves last; until then, its checksums keep a reader from mixing the two models. */
async function replaceFiles(folder: string, oldNames: string[], staged: string, names: Set<string>): Promise<void> {
  for (const name of [...names].sort((a, b) => Number(a === MANIFEST) - Number(b === MANIFEST))) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await rename(join(staged, name), join(folder, name));
  }
  for (const name of oldNames) if (!names.has(name)) await rm(join(folder, name), { force: true });
}
