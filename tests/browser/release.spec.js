// Links, drafts and tokenizers that a release stored open whole. See ../release/README.md.
import { pinned } from "../support/release.js";
import { downloaded, expect, field, open, start, test, verdict } from "./playground.js";
import { shownLookup, shownReplay } from "./shown.js";

const { examples, links, drafts } = JSON.parse(pinned("de15983", "stored.json"));
const { examples: laterExamples, visits } = JSON.parse(pinned("6335e94", "stored.json"));
const input = (name) => pinned("6335e94", `inputs/${name}`);

test("the links of de15983 open with their text, lookup and view", async ({ page }) => {
  for (const { fragment, lookup, isReplay, text } of links) {
    await start(page, fragment);
    await expect(page.getByRole("button", { name: isReplay ? "Replay" : "Lookup", exact: true })).toHaveAttribute("aria-current", "page");
    if (lookup > 1) await expect(field(page, "Lookup")).toHaveValue(String(lookup));
    await expect.poll(() => downloaded(page)).toBe(text);
  }
});

test("every released example's link opens", async ({ page }) => {
  for (const name of new Set([...examples, ...laterExamples])) {
    await start(page, `#example=${name}`);
    await expect(field(page, "Examples and drafts")).toHaveValue(name);
    await expect(verdict(page)).toBeVisible();
  }
});

test("the drafts of de15983 open, the newest first", async ({ page }) => {
  await page.addInitScript((stored) => Object.assign(localStorage, stored), drafts);
  await start(page);
  const saved = Object.entries(drafts).map(([key, json]) => ({ id: key.replace("cpol.draft.v1.", ""), ...JSON.parse(json) }));
  expect(await downloaded(page)).toBe(saved.toSorted((a, b) => b.savedAt - a.savedAt)[0].text);
  for (const { id, text } of saved) {
    await field(page, "Examples and drafts").selectOption(`draft:${id}`);
    expect(await downloaded(page)).toBe(text);
  }
});

/** Writes what the release left in the browser, from a file of the site that runs no script. */
async function restore(page, storage, tokenizer) {
  await page.goto("/icon.svg");
  await page.evaluate((stored) => void Object.assign(localStorage, stored), storage);
  if (!tokenizer) return;
  const contents = tokenizer.value[1].map((name) => input(`model/${name}`));
  await page.evaluate(async ([{ database, version, store, key, value: [name, files] }, texts]) => {
    const opening = indexedDB.open(database, version);
    opening.onupgradeneeded = () => opening.result.createObjectStore(store).put([name, files.map((file, at) => new File([texts[at]], file))], key);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }, [tokenizer, contents]);
}

async function expectAsReleased(page, { view, text, shown }) {
  await expect.poll(() => (view === "replay" ? shownReplay : shownLookup)(page), { timeout: 60_000 }).toEqual(shown);
  expect(await downloaded(page)).toBe(text);
}

for (const visit of visits) {
  test(`a draft of 6335e94 opens: ${visit.name}`, async ({ page }) => {
    await restore(page, visit.localStorage, visit.indexedDB);
    await start(page);
    if (visit.trace) {
      await expect(page.getByText(visit.trace).first()).toBeVisible();
      await open(page, input(visit.trace), visit.trace);
    }
    await expectAsReleased(page, visit);
  });
}

for (const visit of visits.filter(({ fragment }) => fragment)) {
  test(`a link of 6335e94 opens: ${visit.name}`, async ({ page }) => {
    await start(page, visit.fragment);
    // Whoever opens the same files has the tokenizer that the link names.
    const files = visit.indexedDB?.value[1].map((name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(input(`model/${name}`)) }));
    if (files) await page.locator("[data-open]").setInputFiles(files);
    await expectAsReleased(page, visit);
  });
}
