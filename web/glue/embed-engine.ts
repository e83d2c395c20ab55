// What <cpol-playground> fetches once it is near: the wasm's bindings, and the addresses beside them.
import type { LinkParameter } from "./cpol-element.js";

export { default as init, mount } from "./cpol-element.js";

export const folder: URL = new URL("./", import.meta.url);

/** As web/session/src/link.rs packs, but with the browser's zlib, which costs no download. */
async function pack(text: string): Promise<string> {
  const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function playgroundAddress(link: LinkParameter[]): Promise<string> {
  const pairs = link.map(async ([name, value]) => `${name}=${"plain" in value ? value.plain : await pack(value.toPack)}`);
  return `${folder.href}#${(await Promise.all(pairs)).join("&")}`;
}

/** Returns what points the link in `container` at a new state. A click waits for that, so it never opens an old text. */
export function playgroundLink(container: Element): (link: LinkParameter[]) => void {
  let pending: Promise<string> | undefined;
  container.addEventListener("click", (event) => {
    if (!pending || !(event.target instanceof Element && event.target.matches(".playground"))) return;
    event.preventDefault();
    void pending.then((address) => open(address, "_blank", "noopener"));
  });
  return (link) => {
    const mine = (pending = playgroundAddress(link));
    void mine.then((address) => {
      if (pending !== mine) return;
      pending = undefined;
      container.querySelector(".playground")?.setAttribute("href", address);
    });
  };
}
