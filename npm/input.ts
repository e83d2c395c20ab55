import type { Input } from "./types.js";

/** A file, such as a scrape, a CacheIndex or manifests. Its name is for messages. */
export type Export = Input | { name?: string; text: Input };

/** Unlike `instanceof`, this knows a value from another frame or a test runner's sandbox. */
export function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function bytesOf(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (typeOf(input) === "Uint8Array") return input as Uint8Array;
  if (typeOf(input) === "ArrayBuffer") return new Uint8Array(input);
  const hint = typeOf(input) === "Object" ? " For an object, pass JSON.stringify(it)." : "";
  throw new TypeError(`cpol takes a string, a Uint8Array or an ArrayBuffer, but was given ${typeOf(input)}.${hint}`);
}
