// What core/wasm exports.
import type { Picture } from "./index.js";
import type { Checked, Diagnosis, Diff, Evaluation, Parted, Prompts, Replayed, SharedTrace, Swept, Tuned } from "./types.js";

export default function init(options?: { module_or_path: unknown }): Promise<unknown>;
export function initSync(options: { module: Uint8Array }): unknown;
export function check(text: Uint8Array): Checked;
export function evaluate(text: Uint8Array, tokenizer: Tokenizer): Evaluation;
export function picture(text: Uint8Array, lookup: number, tokenizer: Tokenizer): Promise<Picture>;
export function diff(old: Uint8Array, next: Uint8Array, scenario: Uint8Array, tokenizer: Tokenizer): Diff;
export function replay(text: Uint8Array, trace: TraceInput): Replayed;
export function sweep(text: Uint8Array, trace: TraceInput, field: string, values: string[]): Swept;
export function tune(text: Uint8Array, trace: TraceInput, objective: string, keep: string[]): Tuned;
export class Exports {
  add(name: string, bytes: Uint8Array): void;
  diagnose(): Diagnosis;
}
export class TraceInput {
  constructor(name: string, bytes: number, tokenizer: Tokenizer);
  addTenant(tenant: string, trace: TraceInput): void;
  push(piece: Uint8Array): boolean;
}
export function shareTrace(trace: TraceInput, blockSize: number): SharedTrace;
export class Tokenizer {
  static estimate(): Tokenizer;
  /** Throws a Diagnostic. */
  static fromFiles(name: string, tokenizer: Uint8Array, config?: Uint8Array, template?: Uint8Array): Tokenizer;
  prompts(files: Uint8Array[], blockSize: number): Prompts;
  part(earlier: Uint8Array, later: Uint8Array, blockSize: number): Parted;
}
