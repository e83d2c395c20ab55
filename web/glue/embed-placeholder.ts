// What an embed shows until it is live: its picture, or else the shape of what is to come.

const PICTURE = ".cpol-picture";
const USUAL_KNOBS = "minimumMatchedTokens routingFloorScore evictionTTL";
/** The fields that are numbers or durations. */
const HAS_SLIDER = /(Tokens|Score|TTL|Ms)$/;

export function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function alertOf(...children: (Node | string)[]): HTMLElement {
  return Object.assign(make("p", "alert", ...children), { role: "alert" });
}

/** Whether two prompts' texts are to come, as far as that shows before any download. */
export function seemsToHaveRequests(element: Element): boolean {
  if (element.querySelector(`${PICTURE} .parting`)) return true;
  const example = element.hasAttribute("src") ? undefined : element.getAttribute("example")?.trim();
  return example === undefined ? /\bmessages["']?\s*:/.test(element.textContent) : REQUEST_EXAMPLES.includes(example);
}

export class Placeholder {
  readonly box: HTMLDivElement = make("div", "placeholder");
  readonly #slot: HTMLSlotElement = make("slot", "");
  readonly #host: Element;

  constructor(host: Element) {
    this.#host = host;
    const names = (host.getAttribute("knobs") ?? USUAL_KNOBS).match(/[^\s,]+/g) ?? [];
    const knobs = names.map((name) => make("div", "knob", make("div", HAS_SLIDER.test(name) ? "sliding" : ""), make("p", "help")));
    const status = Object.assign(make("p", "", "Loading the playground…"), { role: "status" });
    this.box.append(knobs.length > 0 ? make("div", "knobs", ...knobs) : "", this.#slot, make("div", "answer", status), make("div", "actions"));
    this.followChildren();
  }

  /** The parser adds them after the element has been connected. */
  followChildren(): void {
    const children = [...this.#host.children];
    const pictures = children.filter((child) => child.matches(PICTURE) || child.querySelector(PICTURE));
    this.#slot.assign(...(pictures.length > 0 ? pictures : children));
    this.box.classList.toggle("pictured", pictures.length > 0);
    this.box.classList.toggle("tall", seemsToHaveRequests(this.#host));
  }

  /** Leaves the picture or the fallback in view. `text` is shown if there is neither, or if the reader has edited it. */
  fail(text: string | undefined, isEdited: boolean): void {
    this.box.classList.add("failed");
    if (text && (isEdited || !this.#host.querySelector(`${PICTURE}, pre`))) this.#slot.replaceWith(make("pre", "kept", text));
  }

  /** The picture goes, or a page's tests would find each hook twice. Its room stays. */
  giveWay(): void {
    if (!this.box.classList.contains("pictured")) return;
    this.box.style.height = `${String(this.box.getBoundingClientRect().height)}px`;
    this.box.replaceChildren();
    this.dropPicture();
  }

  dropPicture(): void {
    this.#host.querySelector(PICTURE)?.remove();
  }

  giveUpRoom(): void {
    this.box.style.height = "";
  }
}
