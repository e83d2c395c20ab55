// What core/wasm exports.
import type { Checked, Diff, Evaluation, Replayed, Swept } from "./types.js";

export default function init(options?: { module_or_path: unknown }): Promise<unknown>;
export function initSync(options: { module: Uint8Array }): unknown;
export function check(text: Uint8Array): Checked;
export function evaluate(text: Uint8Array): Evaluation;
export function diff(old: Uint8Array, next: Uint8Array, scenario: Uint8Array): Diff;
export function replay(text: Uint8Array, trace: TraceInput): Replayed;
export function sweep(text: Uint8Array, trace: TraceInput, field: string, values: string[]): Swept;
export class TraceInput {
  constructor(name: string, bytes: number);
  addTenant(tenant: string, trace: TraceInput): void;
  push(piece: Uint8Array): boolean;
}
