// What the Rust crates export, and what they expect in return.

/** Set by scripts/bundle.mjs. */
declare const EMBED_STYLES: string;

/** Mirrored in web/ui/src/host.rs. */
interface Host {
  loadEditor(): Promise<unknown>;
  startWorker?(): Worker;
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
  }
  export interface Mounted {
    destroy(): void;
  }
  export default function init(): Promise<unknown>;
  export function mount(
    root: Element,
    host: Host,
    source: Uint8Array,
    knobs: string | null,
    lookup: string | null,
    edited: string | undefined,
    onResult: (shown: Shown) => void,
  ): Mounted;
}

declare module "*/cpol-worker.js" {
  export default function init(): Promise<unknown>;
  export function run(worker: string, job: string, files: Blob[]): void;
}
