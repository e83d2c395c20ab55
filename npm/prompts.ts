import * as wasm from "./cpol_wasm.js";
import { feed, handleOf, handles, readingOf, traceOf } from "./handles.js";
import { bytesOf, typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Diagnostic, Input, Parted, Prompts, SharedTrace } from "./types.js";

/** The contents of a model's files. */
export interface TokenizerFiles {
  /** `tokenizer.json` */
  tokenizer?: Input;
  /** `tokenizer_config.json` */
  config?: Input;
  /** `chat_template.jinja`, which wins over the config's template */
  template?: Input;
  /** Its other files by name, such as `special_tokens_map.json` and `config.json`. */
  others?: Record<string, Input>;
  /** What results call it. */
  name?: string;
}

/** Gives a request the tokens that vLLM gives it. Make one and use it for every call. */
export class Tokenizer {
  /** What results call it. */
  readonly name: string;

  /** Throws an Error if a file cannot be used. Its `cause` is the Diagnostic. */
  constructor({ tokenizer, config, template, others, name = "tokenizer" }: TokenizerFiles) {
    requireReady();
    const main = { "tokenizer.json": tokenizer, "tokenizer_config.json": config, "chat_template.jinja": template };
    const files = [...Object.entries(main), ...Object.entries(others ?? {})].filter((file): file is [string, Input] => file[1] !== undefined);
    const contents = files.map(([, file]) => bytesOf(file));
    this.name = name;
    try {
      handles.set(this, wasm.Tokenizer.fromFolder(name, files.map(([path]) => path), contents));
    } catch (cause) {
      if (cause instanceof Error) throw cause;
      const { message, help } = cause as Diagnostic;
      throw new Error(`${message}. ${help}`, { cause });
    }
  }
}

export interface TokenizerOption {
  /** Without one, the tokens of requests are estimated, and the result says so. */
  tokenizer?: Tokenizer;
}

/** What a log's row may hold. */
export type LogField = "request" | "tools" | "time" | "promptTokens" | "outputTokens" | "cachedTokens" | "firstToken" | "status" | "model" | "session" | "tenant" | "owner";

/** How a request log is read. These win over a Replay's `trace`. */
export interface LogOptions extends TokenizerOption {
  /** Where its rows have each field, if no built-in layout says, as in `{ time: "a.b" }`. */
  fields?: Partial<Record<LogField, string>>;
  /** The names of the fleet's model. */
  models?: readonly string[];
  /** The names of the LoRA adapters on its pods. */
  adapters?: readonly string[];
}

export interface PromptOptions extends LogOptions {
  /** With `false`, prompts come without their `text` and `tokenIds`, which outweigh a log. */
  texts?: boolean;
  /** The tokens in a block; 16 if absent. */
  blockSize?: number;
}

/** The body of a chat, completions, Responses or Messages call: as an object, or as JSON. */
export type RequestInput = Input | object;

function requestOf(request: RequestInput): Uint8Array {
  return bytesOf(typeOf(request) === "Object" ? JSON.stringify(request) : (request as Input));
}

/** Wasm would wrap or round any other number in silence. 0 gets the core's own error. */
function sizeOf({ blockSize = 16 }: PromptOptions): number {
  return Number.isInteger(blockSize) && blockSize > 0 && blockSize < 2 ** 32 ? blockSize : 0;
}

/** As `prompts`, for files that come in pieces. Those may be cut anywhere. */
export class PromptReader {
  readonly #input: wasm.PromptInput;

  constructor(options: PromptOptions = {}) {
    this.#input = new wasm.PromptInput(handleOf(options.tokenizer), sizeOf(options), readingOf(options));
  }

  /** Starts a file, which results call `name`, and ends the one before. */
  nextFile(name: string): void {
    this.#input.nextFile(name);
  }

  /** Returns `false` once there is an error, when there is no use in reading on. */
  push(piece: Input): boolean {
    return feed(this.#input, bytesOf(piece));
  }

  /** The reader cannot be used after this. */
  finish(): Prompts {
    return this.#input.finish();
  }
}

/** Tokenizes requests or logs, and says where each parts from the closest before it. */
export function prompts(requests: RequestInput | readonly RequestInput[], options: PromptOptions = {}): Prompts {
  const files = (Array.isArray(requests) ? (requests as RequestInput[]) : [requests]).map(requestOf);
  const reader = new PromptReader(options);
  for (const [at, file] of files.entries()) {
    reader.nextFile(`requests[${String(at)}]`);
    reader.push(file);
  }
  return reader.finish();
}

/** Says where one request parts from another, with both texts and a fix. */
export function part(earlier: RequestInput, later: RequestInput, options: PromptOptions = {}): Parted {
  return handleOf(options.tokenizer).part(requestOf(earlier), requestOf(later), sizeOf(options));
}

/** Writes a request log, in one file or several, as a Mooncake trace with no text, which can be shared. */
export function shareTrace(log: Input | readonly Input[], options: PromptOptions = {}): SharedTrace {
  return wasm.shareTrace(traceOf("log", log, readingOf(options), options.tokenizer), sizeOf(options));
}
