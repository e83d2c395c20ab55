// What the Rust crates export, and what they expect in return.

/** Set by scripts/bundle.mjs. */
declare const EMBED_STYLES: string;
declare const IS_SERVING: boolean;
/** The names of the examples that have real requests. */
declare const REQUEST_EXAMPLES: string[];
declare const PARTING_STYLES: string;

/** Mirrored in web/ui/src/host.rs. */
interface Host {
  loadEditor(): Promise<unknown>;
  startWorker?(): Worker;
  tokenizerStore?: typeof import("./tokenizers.js").tokenizerStore;
}

declare module "*/cpol-page.js" {
  export default function init(): Promise<unknown>;
  export function mount(root: Element, host: Host): void;
}

declare module "*/cpol-element.js" {
  export type LinkParameter = [name: string, value: { plain: string } | { toPack: string }];
  export interface Shown {
    detail: { text: string };
    link: LinkParameter[];
    isEdited: boolean;
    wantsRequests: boolean;
  }
  export interface Mounted {
    destroy(): void;
  }
  export default function init(): Promise<unknown>;
  export function mount(
    root: Element,
    host: Host,
    text: string,
    knobs: string | null,
    lookup: string | null,
    edited: string | undefined,
    onResult: (shown: Shown) => void,
  ): Mounted;
}

declare module "*/cpol-requests.js" {
  export { default, mount } from "*/cpol-element.js";
}

declare module "*/cpol-worker.js" {
  export default function init(): Promise<unknown>;
  /** False if it must be called again, after `provideTokens`. */
  export function run(worker: string, job: string, files: Blob[]): boolean;
  export function provideTokens(module: unknown): void;
}

/** The rest of it is called by web/worker/src/tokens.rs. */
declare module "*/cpol-tokens.js" {
  export default function init(): Promise<unknown>;
}
