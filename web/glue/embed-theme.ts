// Which colour scheme an embed takes.

export const THEMES: string[] = ["light", "dark", "auto"];

/** The element and all that is around it, nearest first. */
function surroundings(element: Element | null): Element[] {
  const root = element?.getRootNode();
  return element ? [element, ...surroundings(element.parentElement ?? (root instanceof ShadowRoot ? root.host : null))] : [];
}

/** By the nearest opaque background. With none, the element inherits the host's `color-scheme`. */
function schemeOfGround(element: Element): string {
  for (const outer of surroundings(element)) {
    const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(getComputedStyle(outer).backgroundColor)?.slice(1);
    if (channels) return channels.reduce((sum, channel) => sum + Number(channel), 0) < 3 * 128 ? "dark" : "light";
  }
  return "inherited";
}

export function schemeOf(element: Element): string {
  const themed = element.closest("[data-bs-theme], [data-theme]");
  const named = [element.getAttribute("theme"), themed?.getAttribute("data-bs-theme"), themed?.getAttribute("data-theme")];
  return named.find((theme) => THEMES.includes(theme ?? "")) ?? schemeOfGround(element);
}

/** Calls `follow` whenever the scheme may have changed, until `signal`. */
export function watchScheme(element: Element, follow: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(follow);
  for (const outer of surroundings(element)) observer.observe(outer, { attributes: true });
  signal.addEventListener("abort", () => { observer.disconnect(); });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow, { signal });
  document.addEventListener("transitionend", ({ propertyName }) => { if (propertyName === "background-color") follow(); }, { signal });
  follow();
}
