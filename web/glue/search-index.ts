// Indexes the manual's pages by section. It reads them as they are served, so it works at any address.
import MiniSearch from "minisearch";

const MOST_FOUND = 10;

interface Section {
  /** Its address. */
  id: string;
  title: string;
  text: string;
}

export type Search = (words: string) => Pick<Section, "id" | "title">[];

async function sectionsOf(address: string): Promise<Section[]> {
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const title = page.querySelector("h1")?.textContent ?? address;
  let section: Section = { id: address, title, text: "" };
  const all = [section];
  for (const block of page.querySelectorAll("main > :not(cpol-playground, script)")) {
    if (block.matches("h2, h3")) all.push((section = { id: `${address}#${block.id}`, title: `${title}: ${block.textContent}`, text: "" }));
    else section.text += ` ${block.textContent}`;
    for (const code of block.querySelectorAll("td code[id]")) all.push({ id: `${address}#${code.id}`, title: `${title}: ${code.id}`, text: "" });
  }
  return all;
}

export async function indexOf(pages: string[]): Promise<Search> {
  const index = new MiniSearch<Section>({ fields: ["title", "text"], storeFields: ["title"] });
  index.addAll((await Promise.all(pages.map(sectionsOf))).flat());
  return (words) => {
    const found = index.search(words, { prefix: true, combineWith: "AND", boost: { title: 3 } });
    return found.slice(0, MOST_FOUND).map(({ id, title }) => ({ id: String(id), title: String(title) }));
  };
}
