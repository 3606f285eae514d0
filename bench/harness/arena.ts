import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import type { Answer, Request, Spec } from "./protocol.ts";

const LONGEST_WAIT_MS = 60_000;
const PUBLIC = /^\/(wasm|dist|models\/builtin|checkpoints\/(bench|export)|bench\/(\.build|node_modules))\//;
const TYPES: Record<string, string> = { ".mjs": "text/javascript", ".wasm": "application/wasm" };
const PAGE = `<script type="importmap">{"imports":{"onnxruntime-web":"/bench/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs"}}</script>
<script type="module" src="/bench/.build/page.mjs"></script>`;

/** One contender, as the harness sees it. */
export class Entrant {
  readonly name: string;
  /** From the start of loading to the first entity. */
  loadMilliseconds = 0;
  #line: ServerResponse | undefined;
  #request: Request | undefined;
  #settle: ((answer: Answer) => void) | undefined;

  constructor(name: string) {
    this.name = name;
  }

  async ask(request: Request): Promise<Answer & { milliseconds: number }> {
    this.#request = request;
    const answer = await new Promise<Answer>((resolve) => {
      this.#settle = resolve;
      this.#send();
    });
    if (answer.error) throw new Error(`${this.name}: ${answer.error}`);
    return { milliseconds: 0, ...answer };
  }

  hear(answer: Answer, line?: ServerResponse): void {
    if (answer.milliseconds !== undefined || answer.error) this.#settle?.(answer);
    this.#line = line;
    setTimeout(() => this.#line === line && this.#release(), LONGEST_WAIT_MS).unref();
    this.#send();
  }

  #release(): void {
    this.#line?.writeHead(204).end();
    this.#line = undefined;
  }

  #send(): void {
    if (!this.#line || !this.#request) return;
    this.#line.end(JSON.stringify(this.#request));
    this.#line = this.#request = undefined;
  }
}

/** Starts contenders on a runtime, and talks to them over loopback. Only one ever works at a time. */
export class Arena {
  readonly #runtime: string;
  readonly #server = createServer(
    { keepAliveTimeout: 0 },
    (request, response) => void this.#respond(request, response),
  );
  readonly #entrants: Entrant[] = [];
  readonly #children: ChildProcess[] = [];
  readonly #scratch = mkdtempSync(join(tmpdir(), "spanwise-bench-"));

  /** `runtime` is the executable of Node, Deno, Bun or Chromium. */
  static async with<T>(runtime: string, use: (arena: Arena) => Promise<T>): Promise<T> {
    const arena = new Arena(runtime);
    await once(arena.#server.listen(0, "127.0.0.1"), "listening");
    try {
      return await use(arena);
    } finally {
      await arena.#close();
    }
  }

  private constructor(runtime: string) {
    this.#runtime = runtime;
  }

  async enter(name: string, spec: Spec): Promise<Entrant> {
    const entrant = new Entrant(name);
    const origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    const [command, ...args] = this.#commandFor(spec, origin, this.#entrants.push(entrant) - 1);
    const child = spawn(command, args, { stdio: ["ignore", "ignore", "pipe"] });
    let printed = "";
    child.stderr.on("data", (text) => (printed = `${printed}${text}`.slice(-2000)));
    child.on("error", (error) => entrant.hear({ error: error.message }));
    child.on("exit", () => entrant.hear({ error: `it ended early.\n${printed}` }));
    this.#children.push(child);
    entrant.loadMilliseconds = (await entrant.ask({ kind: "load", spec })).milliseconds;
    return entrant;
  }

  #commandFor(spec: Spec, origin: string, index: number): string[] {
    const address = `${origin}/entrant/${index}`;
    const script = ["bench/.build/process.mjs", address];
    if (spec.engine === "spacy")
      return ["checkpoints/python/bin/python", "-B", "bench/contenders/native_spacy.py", address];
    if (spec.engine === "onnxruntime-node") return [process.execPath, ...script];
    if (/^deno/i.test(basename(this.#runtime)))
      return [this.#runtime, "run", "-A", "--node-modules-dir=manual", ...script];
    if (!/chrom/i.test(basename(this.#runtime))) return [this.#runtime, ...script];
    return [
      this.#runtime,
      ...[
        "headless",
        "disable-gpu",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
      ].map((flag) => `--${flag}`),
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      `--user-data-dir=${join(this.#scratch, String(index))}`,
      `${origin}/#${address}`,
    ];
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url ?? "/", "http://harness");
    const entrant = this.#entrants[Number(/^\/entrant\/(\d+)$/.exec(pathname)?.[1])];
    if (entrant) return entrant.hear((await json(request)) as Answer, response);
    // Threads need an isolated page.
    response
      .setHeader("Cross-Origin-Opener-Policy", "same-origin")
      .setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    if (pathname === "/") return void response.writeHead(200, { "Content-Type": "text/html" }).end(PAGE);
    const file = PUBLIC.test(pathname) ? statSync(`.${pathname}`, { throwIfNoEntry: false }) : undefined;
    if (!file?.isFile()) return void response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": TYPES[extname(pathname)] ?? "application/octet-stream",
      "Content-Length": file.size,
    });
    createReadStream(`.${pathname}`).pipe(response);
  }

  async #close(): Promise<void> {
    const running = this.#children.filter((child) => child.pid && child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
    this.#server.close().closeAllConnections();
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
