// <cpol-playground>: finds its scenario, loads the wasm when it is near, and follows the host's theme.
import type { Mounted } from "./cpol-element.js";

type Wasm = typeof import("./cpol-element.js");

let wasm: Promise<Wasm> | undefined;
const styles = new CSSStyleSheet();
styles.replaceSync(EMBED_STYLES);

/** One download and one instance for every element on the page. */
function loadWasm(): Promise<Wasm> {
  wasm ??= import("./cpol-element.js").then(async (module) => {
    await module.default();
    return module;
  });
  return wasm;
}

async function fetchBytes(url: URL, what: string): Promise<Uint8Array> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) {
    const reason = response ? `the server answered ${String(response.status)}` : "the request failed or was blocked";
    throw new Error(`Could not load ${what} from ${url.href}: ${reason}.`);
  }
  return new Uint8Array(await response.arrayBuffer());
}

/** An inline script is usually indented with the HTML around it. */
function dedent(text: string): string {
  const lines = text.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return `${lines.map((line) => line.slice(indent)).join("\n")}\n`;
}

class CpolPlayground extends HTMLElement {
  static observedAttributes: string[] = ["src", "example", "knobs", "lookup", "theme"];

  readonly #root: HTMLDivElement = document.createElement("div");
  readonly #themes = new MutationObserver(() => {
    this.#followTheme();
  });
  readonly #nearness = new IntersectionObserver(
    (entries) => {
      if (entries.some((entry) => entry.isIntersecting)) void this.#start();
    },
    { rootMargin: "400px" },
  );
  #mounted: Mounted | undefined;
  /** Tells a load that has been overtaken from the current one. */
  #generation = 0;

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [styles];
    this.#root.className = "cpol embed";
    shadow.append(this.#root);
    // Outside the shadow root these would look like keys pressed on the page, and set off its shortcuts.
    for (const type of ["keydown", "keyup", "keypress"]) {
      shadow.addEventListener(type, (event) => {
        const isField = event.target instanceof HTMLElement && (event.target.isContentEditable || event.target.matches("input, select, textarea"));
        if (isField) event.stopPropagation();
      });
    }
  }

  connectedCallback(): void {
    this.#themes.observe(document.documentElement, { subtree: true, attributeFilter: ["data-bs-theme", "data-theme"] });
    this.#followTheme();
    this.#restart();
  }

  disconnectedCallback(): void {
    this.#themes.disconnect();
    this.#stop();
  }

  attributeChangedCallback(name: string): void {
    if (name === "theme") this.#followTheme();
    else if (this.isConnected) this.#restart();
  }

  #followTheme(): void {
    const themed = this.closest("[data-bs-theme], [data-theme]");
    const theme = this.getAttribute("theme") ?? themed?.getAttribute("data-bs-theme") ?? themed?.getAttribute("data-theme");
    this.#root.dataset.scheme = theme === "dark" || theme === "auto" ? theme : "light";
  }

  #stop(): void {
    this.#generation += 1;
    this.#nearness.disconnect();
    this.#mounted?.destroy();
    this.#mounted = undefined;
  }

  #restart(): void {
    this.#stop();
    this.#say("status", "Loading the playground…");
    this.#nearness.observe(this);
  }

  #say(role: "status" | "alert", text: string): void {
    const message = Object.assign(document.createElement("p"), { className: `placeholder ${role}`, role, textContent: text });
    this.#root.replaceChildren(message);
  }

  async #source(): Promise<Uint8Array> {
    const [src, example] = [this.getAttribute("src"), this.getAttribute("example")];
    if (src !== null) return fetchBytes(new URL(src, document.baseURI), "the scenario");
    if (example !== null) return fetchBytes(new URL(`scenarios/${encodeURIComponent(example)}.yaml`, import.meta.url), "the example");
    const inline = this.querySelector('script[type="text/yaml"]')?.textContent;
    if (inline) return new TextEncoder().encode(dedent(inline));
    throw new Error('Give <cpol-playground> a src, an example, or a child <script type="text/yaml">.');
  }

  async #start(): Promise<void> {
    this.#nearness.disconnect();
    const generation = this.#generation;
    try {
      const engine = loadWasm().catch((error: unknown) => {
        throw new Error(`The playground's WebAssembly could not be loaded. A Content-Security-Policy must allow 'wasm-unsafe-eval'. (${String(error)})`);
      });
      const [module, source] = await Promise.all([engine, this.#source()]);
      if (generation !== this.#generation) return;
      const container = document.createElement("div");
      this.#root.replaceChildren(container);
      const options = { knobs: this.getAttribute("knobs"), lookup: this.getAttribute("lookup"), playground: new URL("./", import.meta.url).href };
      this.#mounted = module.mount(container, { loadEditor: () => import("./editor.js") }, source, options, (detail) => {
        // Later, so that a listener which removes the element does not do it in the middle of a render.
        queueMicrotask(() => this.dispatchEvent(new CustomEvent("cpol-result", { detail, bubbles: true, composed: true })));
      });
    } catch (error) {
      if (generation === this.#generation) this.#say("alert", error instanceof Error ? error.message : String(error));
    }
  }
}

if (!customElements.get("cpol-playground")) customElements.define("cpol-playground", CpolPlayground);
