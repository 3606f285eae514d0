import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { posix } from "node:path";

/** A file that is absent or forbidden sets no limit. */
function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The tightest CPU quota of this process's control groups and their parents, in cores; Infinity if there is none. */
export function cpuQuota(read: (path: string) => string): number {
  let tightest = Infinity;
  for (const [, controllers, group] of read("/proc/self/cgroup").matchAll(/^\d+:([^:\n]*):(\/.*)$/gm)) {
    const isV2 = controllers === "";
    if (!isV2 && !controllers.split(",").includes("cpu")) continue;
    // In a container the group's path may be the host's, with its files mounted at the root; the walk gets there.
    for (let at = group; ; at = posix.dirname(at)) {
      const setting = (name: string) => read(posix.join("/sys/fs/cgroup", isV2 ? "" : "cpu", at, name));
      const [quota, period] = isV2
        ? setting("cpu.max").split(" ")
        : [setting("cpu.cfs_quota_us"), setting("cpu.cfs_period_us")];
      const cores = Number(quota) / Number(period); // "max" and -1 mean no quota.
      if (cores > 0) tightest = Math.min(tightest, cores);
      if (at === "/") break;
    }
  }
  return tightest;
}

/** Rounds down, because a throttled thread holds up all the others. */
export function countCores(): number {
  return Math.max(1, Math.floor(Math.min(availableParallelism(), cpuQuota(readOrEmpty))));
}
