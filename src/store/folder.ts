import { throwIfAborted } from "../errors.ts";
import { verify } from "./checksum.ts";
import { checkPath } from "./paths.ts";
import type { Meter } from "./progress.ts";
import type { Folder, Origin } from "./types.ts";

/** Adds to an origin what all sources share: safe names, checksums, progress and aborting. */
export function checkedFolder(origin: Origin, meter: Meter, signal: AbortSignal | undefined): Folder {
  return {
    name: origin.name,
    async open(path, expected) {
      throwIfAborted(signal);
      checkPath(path, origin.name);
      const gauge = meter.track(path, expected);
      const file = await origin.open(path, { expected, signal, report: gauge.report });
      if (file && expected && !origin.verifies) await verify(file, expected);
      throwIfAborted(signal);
      gauge.finish(file?.size);
      return file;
    },
    subfolders: async () => (await origin.subfolders?.()) ?? [],
    expect: (files) => meter.expect(files),
  };
}
