import { invalidModel, throwIfAborted } from "../errors.ts";
import { isChecksum, verify } from "./checksum.ts";
import { checkPath } from "./paths.ts";
import type { Meter } from "./progress.ts";
import type { Folder, Origin } from "./types.ts";

/** Adds to an origin what all sources share: safe names, checksums, progress and aborting. */
export function checkedFolder(origin: Origin, meter: Meter, signal: AbortSignal | undefined): Folder {
  let isAccepted = false;
  async function completeIfDone(): Promise<void> {
    if (isAccepted && meter.isDone) await origin.complete?.();
  }

  return {
    name: origin.name,
    async open(path, expected) {
      throwIfAborted(signal);
      checkPath(path, origin.name);
      if (expected && !isChecksum(expected)) throw invalidModel(origin.name, `the checksum of ${path} is malformed`);
      const gauge = meter.track(path, expected);
      const file = await origin.open(path, { expected, signal, report: gauge.report });
      if (file && expected && !origin.verifies) await verify(file, expected);
      throwIfAborted(signal);
      gauge.finish(file?.size);
      await completeIfDone();
      return file;
    },
    subfolders: async () => (await origin.subfolders?.()) ?? [],
    expect: (files) => meter.expect(files),
    accept() {
      isAccepted = true;
      return completeIfDone();
    },
  };
}
