// <cpol-playground>: keeps its place, starts when it is near, and follows the host's theme.
// It runs as a module or as a classic script, so it cannot use import.meta.
import type { Mounted, Shown } from "./cpol-element.js";
import { loadEditor, loadEngine, loadScenario } from "./embed-load.js";
import { alertOf, make, Placeholder, seemsToHaveRequests } from "./embed-placeholder.js";
import { schemeOf, THEMES, watchScheme } from "./embed-theme.js";

const styles = new CSSStyleSheet();
styles.replaceSync(EMBED_STYLES);

/** An element's children may be on their way until then. */
const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve(undefined);
});

class CpolPlayground extends HTMLElement {
  static observedAttributes: string[] = ["src", "example", "knobs", "lookup", "theme"];

  readonly #root: HTMLDivElement = make("div", "cpol embed");
  readonly #themeComplaint: HTMLElement = alertOf();
  readonly #nearness = new IntersectionObserver(
    (entries) => {
      if (entries.some((entry) => entry.isIntersecting)) void this.#start();
    },
    { rootMargin: "400px" },
  );
  #connection: AbortController | undefined;
  /** There is one from the start until the element is stopped. */
  #placeholder: Placeholder | undefined;
  #mounted: Mounted | undefined;
  /** Outlives a removal, in case the element comes back. */
  #edited: string | undefined;
  #hasRequests = false;

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open", slotAssignment: "manual" });
    shadow.adoptedStyleSheets = [styles];
    shadow.append(this.#root);
    // Outside the shadow root these would look like keys pressed on the page, and set off its shortcuts.
    for (const type of ["keydown", "keyup", "keypress"]) {
      shadow.addEventListener(type, (event) => {
        const isField = event.target instanceof HTMLElement && (event.target.isContentEditable || event.target.matches("input, select, textarea"));
        if (isField) event.stopPropagation();
      });
    }
    for (const type of ["click", "input"]) shadow.addEventListener(type, this.#letGo);
    new MutationObserver(() => {
      if (!this.#mounted) this.#placeholder?.followChildren();
    }).observe(this, { childList: true, subtree: true });
  }

  connectedCallback(): void {
    const { signal } = (this.#connection = new AbortController());
    watchScheme(this, this.#followTheme, signal);
    // Not for a new height, which a phone has whenever it scrolls.
    matchMedia(`(width: ${String(innerWidth)}px)`).addEventListener("change", this.#letGo, { signal });
    if (!this.#placeholder) this.#startWhenNear();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    // A move is a removal and an insertion, so look again when the script that did it has ended.
    queueMicrotask(() => {
      if (!this.isConnected) this.#stop();
    });
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (name === "theme" || before === now) return;
    if (name !== "knobs") this.#placeholder?.dropPicture();
    this.#edited = undefined;
    if (this.#placeholder) this.#startAgain();
  }

  /** Once the reader acts, a change of height is no surprise. */
  readonly #letGo = (): void => {
    this.#root.classList.remove("held");
    this.#placeholder?.giveUpRoom();
  };

  readonly #followTheme = (): void => {
    const theme = this.getAttribute("theme");
    const words = theme === null || THEMES.includes(theme) ? "" : `theme is “${theme}”, but must be light, dark or auto.`;
    if (this.#themeComplaint.textContent !== words) this.#themeComplaint.textContent = words;
    this.#themeComplaint.hidden = !words;
    this.#root.dataset.scheme = schemeOf(this);
  };

  #stop(): void {
    this.#nearness.disconnect();
    this.#mounted?.destroy();
    this.#mounted = this.#placeholder = undefined;
  }

  #startWhenNear(): void {
    this.#placeholder = new Placeholder(this);
    this.#root.replaceChildren(this.#placeholder.box, this.#themeComplaint);
    this.#nearness.observe(this);
  }

  readonly #startAgain = (): void => {
    this.#stop();
    if (this.isConnected) this.#startWhenNear();
  };

  async #start(): Promise<void> {
    this.#nearness.disconnect();
    const placeholder = this.#placeholder;
    if (!placeholder) return;
    await parsed;
    const loading = loadScenario(this);
    try {
      const [engine, source] = await Promise.all([loadEngine(this.#hasRequests || seemsToHaveRequests(this)), loading]);
      if (placeholder !== this.#placeholder) return;
      if (engine.styles && this.shadowRoot) this.shadowRoot.adoptedStyleSheets = [styles, engine.styles];
      const container = Object.assign(make("div", "content"), { hidden: true });
      placeholder.box.after(container);
      const pointLinkAt = engine.playgroundLink(container);
      const show = ({ detail, link, isEdited, wantsRequests }: Shown): void => {
        this.#edited = isEdited ? detail.text : undefined;
        this.#hasRequests ||= wantsRequests;
        if (!wantsRequests && container.hidden) this.#reveal(container);
        pointLinkAt(link);
        // Later, so that neither this nor a listener removes anything in the middle of a render.
        queueMicrotask(wantsRequests ? this.#startAgain : () => this.dispatchEvent(new CustomEvent("cpol-result", { detail, bubbles: true, composed: true })));
      };
      this.#mounted = engine.mount(container, { loadEditor }, source, this.getAttribute("knobs"), this.getAttribute("lookup"), this.#edited, show);
    } catch (error) {
      const text = this.#edited ?? (await loading.catch(() => undefined));
      if (placeholder !== this.#placeholder) return;
      placeholder.fail(text, this.#edited !== undefined);
      const retry = Object.assign(make("button", "", "Try again"), { onclick: this.#startAgain });
      this.#root.append(alertOf(error instanceof Error ? error.message : String(error), retry));
    }
  }

  #reveal(container: HTMLElement): void {
    // A tall result would push what is being read, unless all of that is below the screen.
    this.#root.classList.toggle("held", this.getBoundingClientRect().bottom < innerHeight);
    this.#placeholder?.giveWay();
    container.hidden = false;
  }
}

if (!customElements.get("cpol-playground")) customElements.define("cpol-playground", CpolPlayground);
