export type { RedactionMap } from "./map.ts";
export type { RedactorOptions } from "./options.ts";
export { createRedactor, type RedactOptions, type Redactor } from "./redactor.ts";
export { createRestorer, type RestoreOptions, type Restorer } from "./restore.ts";
export type { Rule } from "./rules/index.ts";
