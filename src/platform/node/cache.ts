import { randomBytes } from "node:crypto";
import { mkdir, open, readdir, rename, rm, type FileHandle } from "node:fs/promises";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import type { Cache, Draft } from "../../store/types.ts";
import { DiskFile, errorCode, fileError, statIfThere } from "./disk.ts";

const ADVICE = "Free some space, or set SPANWISE_CACHE to a folder that can be written.";
/** A draft that has not grown for this long has lost its writer, wherever that ran. */
const ABANDONED_MS = 60 * 60 * 1000;
/** A draft that nobody has resumed for this long is deleted. */
const EXPIRED_MS = 7 * 24 * ABANDONED_MS;

function cacheRoot(): string {
  const { SPANWISE_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(SPANWISE_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "spanwise"));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0); // Signal 0 only asks.
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/**
 * There are no locks, so none can go stale. Each writer has a draft of its own, named KEY.PID.NONCE.HOST, and
 * lands it by renaming. A draft that was suspended, or whose writer died, is claimed by renaming too.
 */
export function diskCache(): Cache {
  const root = join(cacheRoot(), "v1");
  const drafts = join(root, "drafts");
  const onDisk = <T>(work: Promise<T>) =>
    work.catch((error) => Promise.reject(fileError("write", root, error, ADVICE)));

  const idleMs = (name: string) => Date.now() - (statIfThere(join(drafts, name))?.mtimeMs ?? Date.now());

  function isOrphan(name: string, host: string): boolean {
    const [, pid, , writerHost] = name.split(".");
    if (pid === undefined || (writerHost === host && !isRunning(Number(pid)))) return true;
    return idleMs(name) > ABANDONED_MS;
  }

  async function start(key: string, resume: boolean): Promise<{ path: string; handle: FileHandle; size: number }> {
    await mkdir(drafts, { recursive: true });
    const host = hostname().replace(/\W/g, "-");
    const path = join(drafts, [key, process.pid, randomBytes(6).toString("hex"), host].join("."));
    for (const name of await readdir(drafts)) {
      if (name.startsWith(key) && isOrphan(name, host)) {
        await rename(join(drafts, name), path).catch(() => {}); // Another process may have been quicker.
      } else if (idleMs(name) > EXPIRED_MS) {
        await rm(join(drafts, name), { force: true });
      }
    }
    if (!resume) await rm(path, { force: true });
    const handle = await open(path, "a");
    return { path, handle, size: (await handle.stat()).size };
  }

  async function draft(key: string, resume: boolean): Promise<Draft> {
    let { path, handle, size } = await onDisk(start(key, resume));
    return {
      get size() {
        return size;
      },
      async append(bytes) {
        await onDisk(handle.appendFile(bytes));
        size += bytes.length;
      },
      async clear() {
        await handle.close();
        await onDisk(rm(path));
        handle = await onDisk(open(path, "a"));
        size = 0;
      },
      peek: async () => new DiskFile(path, size),
      async commit(finalKey) {
        await onDisk(handle.datasync());
        await handle.close();
        await onDisk(rename(path, join(root, finalKey)));
        return new DiskFile(join(root, finalKey), size);
      },
      async suspend() {
        await handle.close();
        await onDisk(size > 0 ? rename(path, join(drafts, key)) : rm(path, { force: true }));
      },
      async discard() {
        await handle.close();
        await rm(path, { force: true });
      },
    };
  }

  return {
    draft,
    async get(key) {
      const stats = statIfThere(join(root, key));
      return stats && new DiskFile(join(root, key), stats.size);
    },
  };
}
