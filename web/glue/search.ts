// The manual's search box. The index is built when the box is first used.
import type { Search } from "./search-index.js";

const [box, list] = [document.querySelector<HTMLInputElement>(".search input"), document.querySelector(".search ul")];
let search: Promise<Search> | undefined;

function load(): Promise<Search> {
  const pages = [...document.querySelectorAll<HTMLAnchorElement>("nav.contents a")].map(({ href }) => href);
  return (search ??= import("./search-index.js").then(({ indexOf }) => indexOf(pages)));
}

function item(content: Node | string): HTMLLIElement {
  const element = document.createElement("li");
  element.append(content);
  return element;
}

async function itemsFor(words: string): Promise<HTMLLIElement[]> {
  try {
    const links = (await load())(words).map(({ id, title }) => Object.assign(document.createElement("a"), { href: id, textContent: title }));
    return (links.length > 0 ? links : ["Nothing found."]).map(item);
  } catch {
    search = undefined;
    return [item("The manual could not be read. Check the connection.")];
  }
}

if (box && list) {
  const close = (): void => {
    box.value = "";
    list.replaceChildren();
  };
  box.disabled = false;
  box.addEventListener("input", () => {
    const words = box.value;
    void itemsFor(words).then((items) => {
      if (box.value === words) list.replaceChildren(...(words.trim() ? items : []));
    });
  });
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") list.querySelector("a")?.click();
    if (key === "Escape") close();
  });
  list.addEventListener("click", close);
}
