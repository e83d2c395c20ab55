// What core/wasm exports.
import type { Picture } from "./index.js";
import type { Checked, Diagnosis, Diff, Evaluation, FleetReport, FleetSize, Parted, Prompts, Replayed, SharedTrace, Swept, Tuned } from "./types.js";

export default function init(options?: { module_or_path: unknown }): Promise<unknown>;
export function initSync(options: { module: Uint8Array }): unknown;
export function check(text: Uint8Array): Checked;
export function evaluate(text: Uint8Array, tokenizer: Tokenizer): Evaluation;
export function picture(text: Uint8Array, lookup: number, tokenizer: Tokenizer): Promise<Picture>;
export function diff(old: Uint8Array, next: Uint8Array, scenario: Uint8Array, tokenizer: Tokenizer): Diff;
export function replay(texts: Texts, trace: TraceInput): Replayed;
export function sweep(texts: Texts, trace: TraceInput, field: string, values: string[]): Swept;
export function tune(texts: Texts, trace: TraceInput, objective: string, keep: string[]): Tuned;
export function size(texts: Texts, trace: TraceInput, maxTtft: string): FleetSize;
export class Texts {
  add(name: string, bytes: Uint8Array): void;
  diagnose(): Diagnosis;
  fleet(tokenizer: Tokenizer): FleetReport;
  free(): void;
}
export class TraceInput {
  constructor(name: string, bytes: number, tokenizer: Tokenizer, reading: Reading);
  nextFile(name: string): void;
  setOutlook(scale?: number, horizon?: string): void;
  addTenant(tenant: string, trace: TraceInput): void;
  push(piece: Uint8Array): boolean;
}
export class Reading {
  constructor(texts: Texts, options: object);
  ofAnyModel(): Reading;
}
export class PromptInput {
  constructor(tokenizer: Tokenizer, blockSize: number, reading: Reading);
  nextFile(name: string): void;
  push(piece: Uint8Array): boolean;
  finish(): Prompts;
}
export function shareTrace(trace: TraceInput, blockSize: number): SharedTrace;
export class Tokenizer {
  static estimate(): Tokenizer;
  /** Throws a Diagnostic. */
  static fromFolder(name: string, names: string[], contents: Uint8Array[]): Tokenizer;
  part(earlier: Uint8Array, later: Uint8Array, blockSize: number): Parted;
}
