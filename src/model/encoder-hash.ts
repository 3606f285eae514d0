import { sha256 } from "../store/checksum.ts";
import { type Manifest, stemOf } from "./manifest.ts";

/** The SHA-256 of the hex digests of the graph and then its weight files, by name, joined by line feeds. */
export function encoderHash(graphFile: string, files: Manifest["files"]): Promise<string> {
  const weightFiles = Object.keys(files).filter((name) => name !== graphFile && name.startsWith(stemOf(graphFile)));
  const digests = [graphFile, ...weightFiles.sort()].map((name) => files[name].sha256);
  return sha256(new TextEncoder().encode(digests.join("\n")));
}
