import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, readFile, stat, type FileHandle } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { misuse } from "../command.ts";
import { fileError, replaceFile } from "../files.ts";
import type { Output } from "../output.ts";
import { counted } from "../terminal.ts";

const VERSION = 1;
const CHECKPOINT_MS = 1000;

/** All that decides the output's bytes. A message may say of each key that it "changed". */
export type Job = Record<string, unknown>;

/** How much of the output is known to be on disk. */
interface Journal {
  version: typeof VERSION;
  job: Job;
  rows: number;
  bytes: number;
  sha256: string;
  finished: boolean;
}

export const journalPath = (output: string): string => join(dirname(output), `.${basename(output)}.resume`);

export async function hashFile(path: string, hash: Hash, length = Infinity): Promise<Hash> {
  try {
    if (length > 0) for await (const chunk of createReadStream(path, { end: length - 1 })) hash.update(chunk);
    return hash;
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** An output that takes one row a write and can be continued after a kill. */
export interface ResumableOutput extends Output {
  /** How many rows an earlier run wrote. */
  readonly rowsDone: number;
}

export async function openResumable(path: string, job: Job, resume: boolean): Promise<ResumableOutput> {
  const earlier = await journalToContinue(path, job, resume);
  let { rows, bytes } = earlier ?? { rows: 0, bytes: 0 };
  const hash = await hashFile(path, createHash("sha256"), bytes);
  const digest = () => hash.copy().digest("hex");
  if (earlier && digest() !== earlier.sha256) throw cannotResume(path, "it was changed after the run stopped");

  let file: FileHandle | undefined;
  let savedAt = 0;

  async function save(finished: boolean) {
    // The journal must never promise more than a power cut would leave.
    await file?.datasync();
    const journal: Journal = { version: VERSION, job, rows, bytes, sha256: digest(), finished };
    await replaceFile(journalPath(path), JSON.stringify(journal));
    savedAt = performance.now();
  }

  async function append(text: string): Promise<void> {
    try {
      if (!file) {
        await save(false);
        file = await open(path, "a");
        await file.truncate(bytes);
      }
      await file.writeFile(text);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }

  return {
    rowsDone: rows,
    async write(text) {
      await append(text);
      hash.update(text);
      bytes += Buffer.byteLength(text);
      rows++;
      if (performance.now() - savedAt >= CHECKPOINT_MS) await save(false);
    },
    async finish(tail = "") {
      // The journal stops before the tail, so a resumed run that has no rows left writes it again.
      await append(tail);
      await save(true);
    },
    close: async () => file?.close(),
  };
}

async function journalToContinue(path: string, job: Job, resume: boolean): Promise<Journal | undefined> {
  if (!(await stat(path).catch(() => undefined))?.size) return undefined;
  const journal = await readJournal(path);
  const changed = Object.keys(job).filter((key) => JSON.stringify(job[key]) !== JSON.stringify(journal?.job[key]));
  if (!resume) {
    if (!journal || journal.finished || journal.rows === 0 || changed.length > 0) return undefined;
    throw misuse(
      `${path} holds ${counted(journal.rows, "row")} from an unfinished run of this command. ` +
        "Add --resume to continue it, or delete the file to start again.",
    );
  }
  if (!journal) throw cannotResume(path, `${journalPath(path)}, the record of its run, is missing or unreadable`);
  if (changed.length > 0) throw cannotResume(path, `${changed.join(" and ")} changed`);
  return journal;
}

async function readJournal(path: string): Promise<Journal | undefined> {
  const journal = await readFile(journalPath(path), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  const isWhole = journal?.job && [journal.rows, journal.bytes].every((n) => Number.isSafeInteger(n) && n >= 0);
  return isWhole && journal.version === VERSION ? journal : undefined;
}

const cannotResume = (path: string, reason: string) =>
  misuse(`Cannot resume ${path}: ${reason}. To start again, leave out --resume.`);
