import * as wasm from "./cpol_wasm.js";
import { fileOf, handleOf, handles } from "./handles.js";
import { bytesOf, typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Diagnostic, Input, Parted, Prompts, SharedTrace } from "./types.js";

/** The contents of a model's files. */
export interface TokenizerFiles {
  /** `tokenizer.json` */
  tokenizer: Input;
  /** `tokenizer_config.json` */
  config?: Input;
  /** `chat_template.jinja`, which wins over the config's template */
  template?: Input;
  /** What results call it. */
  name?: string;
}

/** Gives an OpenAI request the tokens that vLLM gives it. Make one and use it for every call. */
export class Tokenizer {
  /** What results call it. */
  readonly name: string;

  /** Throws an Error if a file cannot be used. Its `cause` is the Diagnostic. */
  constructor({ tokenizer, config, template, name = "tokenizer" }: TokenizerFiles) {
    requireReady();
    const given = (file?: Input): Uint8Array | undefined => (file === undefined ? undefined : bytesOf(file));
    const files = [bytesOf(tokenizer), given(config), given(template)] as const;
    this.name = name;
    try {
      handles.set(this, wasm.Tokenizer.fromFiles(name, ...files));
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

export interface PromptOptions extends TokenizerOption {
  /** The tokens in a block; 16 if absent. */
  blockSize?: number;
}

/** The body of a chat or completions call: as an object, or as JSON. */
export type RequestInput = Input | object;

function requestOf(request: RequestInput): Uint8Array {
  return bytesOf(typeOf(request) === "Object" ? JSON.stringify(request) : (request as Input));
}

/** Wasm would wrap or round any other number in silence. 0 gets the core's own error. */
function sizeOf({ blockSize = 16 }: PromptOptions): number {
  return Number.isInteger(blockSize) && blockSize > 0 && blockSize < 2 ** 32 ? blockSize : 0;
}

/** Tokenizes requests or logs, and says where each parts from the closest before it. */
export function prompts(requests: RequestInput | readonly RequestInput[], options: PromptOptions = {}): Prompts {
  const files = (Array.isArray(requests) ? (requests as RequestInput[]) : [requests]).map(requestOf);
  return handleOf(options.tokenizer).prompts(files, sizeOf(options));
}

/** Says where one request parts from another, with both texts and a fix. */
export function part(earlier: RequestInput, later: RequestInput, options: PromptOptions = {}): Parted {
  return handleOf(options.tokenizer).part(requestOf(earlier), requestOf(later), sizeOf(options));
}

/** Writes a request log as a Mooncake trace with no text, which can be shared. */
export function shareTrace(log: Input, options: PromptOptions = {}): SharedTrace {
  return wasm.shareTrace(fileOf("log", log, options.tokenizer), sizeOf(options));
}
