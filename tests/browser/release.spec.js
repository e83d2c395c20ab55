// Links and drafts that the release wrote open whole. See ../release/README.md.
import { read } from "../support/fixtures.js";
import { downloaded, expect, field, start, test, verdict } from "./playground.js";

const { examples, links, drafts } = JSON.parse(read("tests/release/stored.json"));

test("its links open with their text, lookup and view", async ({ page }) => {
  for (const { fragment, lookup, isReplay, text } of links) {
    await start(page, fragment);
    await expect(page.getByRole("button", { name: isReplay ? "Replay" : "Lookup", exact: true })).toHaveAttribute("aria-current", "page");
    if (lookup > 1) await expect(field(page, "Lookup")).toHaveValue(String(lookup));
    await expect.poll(() => downloaded(page)).toBe(text);
  }
});

test("its example links open", async ({ page }) => {
  for (const name of examples) {
    await start(page, `#example=${name}`);
    await expect(field(page, "Examples and drafts")).toHaveValue(name);
    await expect(verdict(page)).toBeVisible();
  }
});

test("its drafts open, the newest first", async ({ page }) => {
  await page.addInitScript((stored) => Object.assign(localStorage, stored), drafts);
  await start(page);
  const saved = Object.entries(drafts).map(([key, json]) => ({ id: key.replace("cpol.draft.v1.", ""), ...JSON.parse(json) }));
  expect(await downloaded(page)).toBe(saved.toSorted((a, b) => b.savedAt - a.savedAt)[0].text);
  for (const { id, text } of saved) {
    await field(page, "Examples and drafts").selectOption(`draft:${id}`);
    expect(await downloaded(page)).toBe(text);
  }
});
