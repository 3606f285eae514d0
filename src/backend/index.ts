import { platform } from "#platform";
import { type Backend, Device } from "./device.ts";

/** Beyond this, one window's kernels are too short to share out well. */
const MOST_DEFAULT_THREADS = 8;

let starting: Promise<Device> | undefined;

/** Started at first use. A start that failed, perhaps on a lost connection, is tried again. */
export function sharedDevice(): Promise<Device> {
  starting ??= Device.start(platform).catch((error: unknown) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

export async function openBackend(threads?: number): Promise<Backend> {
  return (await sharedDevice()).open(threads ?? Math.min(platform.cores(), MOST_DEFAULT_THREADS));
}
