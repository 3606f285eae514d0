#!/usr/bin/env node
import pkg from "../../package.json" with { type: "json" };
import { SpanwiseError } from "../errors.ts";
import { columns, EXIT, misuse } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { say } from "./terminal.ts";

async function overview(): Promise<string> {
  const rows = await Promise.all([...COMMANDS].map(async ([name, open]) => [name, (await open()).summary] as const));
  return (
    `${pkg.description}\n\nUsage: spanwise COMMAND [options]\n\n${columns(rows)}\n\n` +
    'Try: spanwise tag --text "Nora takes ibuprofen." --types person,drug\n' +
    "`spanwise COMMAND --help` lists a command's options, and `spanwise --version` the version.\n"
  );
}

async function main([name, ...args]: (string | undefined)[]): Promise<number> {
  if (name === "help" && args[0] !== undefined) return main([args[0], "--help"]);
  if (name === undefined || ["help", "--help", "-h"].includes(name)) {
    process.stdout.write(await overview());
    return EXIT.done;
  }
  if (name === "--version" || name === "-v") {
    process.stdout.write(`${pkg.version}\n`);
    return EXIT.done;
  }
  const open = COMMANDS.get(name);
  if (!open) throw misuse(`"${name}" is not a command. The commands are ${[...COMMANDS.keys()].join(", ")}.`);
  return (await open()).run(name, args as string[]);
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code === "EPIPE") process.exit(EXIT.done);
  say(`spanwise: Cannot write to standard output: ${error.message}.`);
  process.exit(EXIT.failed);
});

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof SpanwiseError)) throw error;
  say(`spanwise: ${error.message}`);
  // A read that is still waiting would keep the process alive.
  process.stdin.destroy();
  process.exitCode = error.code === "INVALID_OPTION" ? EXIT.misused : EXIT.failed;
}
