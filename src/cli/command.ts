import { parseArgs } from "node:util";
import { messageOf, SpanwiseError } from "../errors.ts";

export interface Option {
  /** What `--help` calls the value, such as "FILE". An option without one is a flag. */
  readonly value?: string;
  readonly help: string;
  readonly short?: string;
  readonly multiple?: true;
  readonly required?: true;
}

export type Options = Readonly<Record<string, Option>>;

export type Values<O extends Options> = {
  [Name in keyof O]: O[Name] extends { multiple: true }
    ? string[] | undefined
    : O[Name] extends { required: true }
      ? string
      : O[Name] extends { value: string }
        ? string | undefined
        : boolean | undefined;
};

export const EXIT = { done: 0, failed: 1, misused: 2, skippedRows: 3 } as const;

interface Definition<O extends Options> {
  summary: string;
  /** As `--help` shows them: "SOURCE" is required, "[FILE]" optional, and "[FILE...]" any number. */
  operands: readonly string[];
  options: O;
  /** Arguments to show under the options, each set without the command's name. */
  examples?: readonly string[];
  /** Resolves to an exit code, or to nothing when all went well. */
  run(operands: string[], values: Values<O>): Promise<number | void>;
}

export interface Command {
  readonly summary: string;
  run(name: string, args: string[]): Promise<number>;
}

export const misuse = (message: string): SpanwiseError => new SpanwiseError("INVALID_OPTION", message);

export function defineCommand<const O extends Options>(definition: Definition<O>): Command {
  return {
    summary: definition.summary,
    async run(name, args) {
      const options: Options = { ...definition.options, help: { short: "h", help: "show this help" } };
      const { values, positionals } = parse(name, args, options);
      if (values.help) {
        process.stdout.write(helpPage(name, { ...definition, options }));
        return EXIT.done;
      }
      checkOperands(name, definition.operands, positionals);
      for (const [key, option] of Object.entries(options)) {
        if (option.required && values[key] === undefined) throw misuse(`${name} needs --${key} ${option.value}.`);
      }
      return (await definition.run(positionals, values as Values<O>)) ?? EXIT.done;
    },
  };
}

function parse(name: string, args: string[], options: Options) {
  const config = Object.fromEntries(
    Object.entries(options).map(([key, { value, short, multiple }]) => [
      key,
      {
        type: value ? ("string" as const) : ("boolean" as const),
        multiple: multiple ?? false,
        ...(short && { short }),
      },
    ]),
  );
  let parsed;
  try {
    parsed = parseArgs({ args, options: config, allowPositionals: true, tokens: true });
  } catch (error) {
    const finding = messageOf(error).replace(/\. To specify a positional.*/s, "");
    throw misuse(`${finding.replaceAll("\n", " ").replace(/\.$/, "")}. See \`spanwise ${name} --help\`.`);
  }
  // parseArgs would keep the last value and drop the others without a word.
  const given = new Set<string>();
  for (const token of parsed.tokens) {
    if (token.kind !== "option" || token.value === undefined || options[token.name].multiple) continue;
    if (given.has(token.name)) throw misuse(`--${token.name} is given twice, but takes one value.`);
    given.add(token.name);
  }
  return parsed;
}

function checkOperands(name: string, operands: readonly string[], given: string[]): void {
  const usage = `Usage: spanwise ${name} ${operands.join(" ")}`;
  const missing = operands.filter((operand) => !operand.startsWith("[")).slice(given.length);
  if (missing.length > 0) throw misuse(`${missing[0]} is missing. ${usage}`);
  if (given.length > operands.length && !operands.at(-1)?.includes("...")) {
    throw misuse(`"${given[operands.length]}" is one argument too many. ${usage}`);
  }
}

function helpPage(name: string, { summary, operands, options, examples }: Definition<Options>): string {
  const entries = Object.entries(options);
  const required = entries.filter(([, option]) => option.required).map(([key, { value }]) => `--${key} ${value}`);
  const rows = entries.map(([key, { short, value, help }]): [string, string] => [
    `${short ? `-${short},` : "   "} --${key} ${value ?? ""}`,
    help,
  ]);
  const sections = [
    summary,
    `Usage: spanwise ${[name, ...operands, ...required].join(" ")} [options]`,
    `Options:\n${columns(rows)}`,
  ];
  if (examples) sections.push(`Examples:\n${examples.map((args) => `  spanwise ${name} ${args}`).join("\n")}`);
  return `${sections.join("\n\n")}\n`;
}

export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
