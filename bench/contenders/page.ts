import { serve } from "./serve.ts";

const locate = (path: string): string => new URL(`/${path}`, location.href).href;
const read = async (path: string): Promise<Uint8Array> =>
  new Uint8Array(await (await fetch(locate(path))).arrayBuffer());

await serve(location.hash.slice(1), { locate, read });
