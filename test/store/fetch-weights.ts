// Run as a process of its own: prints "progress" as bytes arrive, then the SHA-256 of the source's weights.bin.
import { openFolder, sha256 } from "../../src/store/index.ts";

const folder = await openFolder(process.argv[2], { onProgress: ({ loaded }) => console.log("progress", loaded) });
const file = await folder.open("weights.bin");
console.log(await sha256(await file.read(0, file.size)));
