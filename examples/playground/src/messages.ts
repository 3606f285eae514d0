import type { Entity } from "spanwise";

/** The lowest value of the slider. */
export const LOWEST_THRESHOLD = 0.05;

export interface Query {
  id: number;
  text: string;
  /** None asks for the model's fixed types. */
  types: string[];
  threshold: number;
  nested: boolean;
}

export type Reply =
  | { kind: "progress"; loaded: number; total: number }
  | { kind: "ready" }
  | { kind: "entities"; id: number; entities: Entity[]; milliseconds: number; reused: boolean }
  /** Without an id, the model did not load. */
  | { kind: "error"; id?: number; message: string };
