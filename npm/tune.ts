import { typeOf } from "./input.js";
import type { Field, Objective } from "./types.js";

/** What a tuning aims for, and what it leaves alone. */
export interface Aim {
  /** Absent, it is the lowest `mean` time to first token. */
  objective?: Objective;
  /** Policy fields to leave as they are. */
  keep?: readonly Field[];
}

/** As the wasm takes it. */
export function aimOf({ objective = "mean", keep = [] }: Aim): [string, string[]] {
  if (typeof objective !== "string" || !Array.isArray(keep)) {
    throw new TypeError(`tune takes an objective's name and an array of fields to keep, but was given ${typeOf(objective)} and ${typeOf(keep)}.`);
  }
  return [objective, keep.map(String)];
}
