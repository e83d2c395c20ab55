// <cpol-playground>: keeps its place, starts when it is near, and follows the host's theme.
// It runs as a module or as a classic script, so it cannot use import.meta.
import type { Mounted } from "./cpol-element.js";
import { loadEngine, loadRequestsEngine, loadScenario } from "./embed-load.js";

/** The two floors and the TTL. */
const USUAL_KNOB_COUNT = 3;

const styles = new CSSStyleSheet();
styles.replaceSync(EMBED_STYLES);

function box(className: string, ...children: Node[]): HTMLDivElement {
  const element = Object.assign(document.createElement("div"), { className });
  element.append(...children);
  return element;
}

function message(role: "status" | "alert", textContent: string): HTMLElement {
  return Object.assign(document.createElement("p"), { className: role, role, textContent });
}

/** The shape of what is to come. It stays, unseen, as the element's least height. */
function skeleton(knobs: string | null, isTall: boolean): HTMLElement {
  const length = knobs === null ? USUAL_KNOB_COUNT : (knobs.match(/[^\s,]+/g)?.length ?? 0);
  const sliders = box("sliders", ...Array.from({ length }, () => box("")));
  return box(isTall ? "skeleton tall" : "skeleton", sliders, box("answer", message("status", "Loading the playground…")));
}

/** Whether two prompts' texts are to come, as far as that shows before any download. */
function seemsToHaveRequests(element: Element): boolean {
  if (element.hasAttribute("src")) return false;
  const example = element.getAttribute("example")?.trim();
  return example === undefined ? /\bmessages["']?\s*:/.test(element.textContent) : REQUEST_EXAMPLES.includes(example);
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
  #isStarted = false;
  /** Outlives a removal, in case the element comes back. */
  #edited: string | undefined;
  #hasRequests = false;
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
    // Once the reader acts, a change of height is no surprise.
    for (const type of ["click", "input"]) {
      shadow.addEventListener(type, () => {
        this.#root.classList.remove("held");
      });
    }
  }

  connectedCallback(): void {
    this.#themes.observe(document.documentElement, { subtree: true, attributeFilter: ["data-bs-theme", "data-theme"] });
    this.#followTheme();
    if (!this.#isStarted) this.#startWhenNear();
  }

  disconnectedCallback(): void {
    this.#themes.disconnect();
    // A move is a removal and an insertion, so look again when the script that did it has ended.
    queueMicrotask(() => {
      if (!this.isConnected) this.#stop();
    });
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (name === "theme") this.#followTheme();
    else if (before !== now) {
      this.#stop();
      this.#edited = undefined;
      if (this.isConnected) this.#startWhenNear();
    }
  }

  #followTheme(): void {
    const themed = this.closest("[data-bs-theme], [data-theme]");
    const theme = this.getAttribute("theme") ?? themed?.getAttribute("data-bs-theme") ?? themed?.getAttribute("data-theme");
    this.#root.dataset.scheme = theme === "dark" || theme === "auto" ? theme : "light";
  }

  #stop(): void {
    this.#generation += 1;
    this.#isStarted = false;
    this.#nearness.disconnect();
    this.#mounted?.destroy();
    this.#mounted = undefined;
  }

  #startWhenNear(): void {
    this.#isStarted = true;
    this.#root.replaceChildren(skeleton(this.getAttribute("knobs"), seemsToHaveRequests(this)));
    this.#nearness.observe(this);
  }

  #startAgainWithRequests(): void {
    this.#hasRequests = true;
    // Not in the middle of a render.
    queueMicrotask(() => {
      this.#stop();
      if (this.isConnected) this.#startWhenNear();
    });
  }

  async #start(): Promise<void> {
    this.#nearness.disconnect();
    const generation = this.#generation;
    try {
      const [engine, source, requests] = await Promise.all([loadEngine(), loadScenario(this), this.#hasRequests ? loadRequestsEngine() : undefined]);
      if (generation !== this.#generation) return;
      if (requests && this.shadowRoot) this.shadowRoot.adoptedStyleSheets = [styles, requests.styles];
      const container = box("content");
      this.#root.append(container);
      // A tall result would push what is being read, unless all of that is below the screen.
      this.#root.classList.toggle("held", this.getBoundingClientRect().bottom < innerHeight);
      const [knobs, lookup] = [this.getAttribute("knobs"), this.getAttribute("lookup")];
      const pointLinkAt = engine.playgroundLink(container);
      this.#mounted = (requests ?? engine).mount(container, { loadEditor: () => import("./editor.js") }, source, knobs, lookup, this.#edited, ({ detail, link, isEdited, wantsRequests }) => {
        this.#edited = isEdited ? detail.text : undefined;
        if (wantsRequests) {
          this.#startAgainWithRequests();
          return;
        }
        pointLinkAt(link);
        // Later, so that a listener which removes the element does not do it in the middle of a render.
        queueMicrotask(() => this.dispatchEvent(new CustomEvent("cpol-result", { detail, bubbles: true, composed: true })));
      });
    } catch (error) {
      if (generation === this.#generation) this.#root.replaceChildren(message("alert", error instanceof Error ? error.message : String(error)));
    }
  }
}

if (!customElements.get("cpol-playground")) customElements.define("cpol-playground", CpolPlayground);
