import { gzipSync } from "node:zlib";

import { example, exampleNames, fleet, policy, smallTrace } from "../support/fixtures.js";
import { click, downloaded, drop, expect, expectAccessible, expectCode, expectFate, field, paste, retype, start, tab, test, verdict } from "./playground.js";

const floor = (page) => field(page, "minimumMatchedTokens");

test("every example has its own link", async ({ page }) => {
  for (const name of exampleNames) {
    await start(page, `#example=${name}`);
    await expect(page.getByRole("heading", { name: example(name).match(/title: (.*)/)[1] })).toBeVisible();
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
});

test("a shared link opens the same text and lookup elsewhere", async ({ page, browser }) => {
  await start(page, "#example=shared-system-prompt&lookup=2");
  await retype(floor(page), "600");
  await click(page, "Share");
  const other = await browser.newPage();
  await other.goto(page.url());
  await expectFate(other, "vllm-1", "");
  expect(await downloaded(other)).toBe(await downloaded(page));
  await other.goto(page.url().slice(0, -60));
  await expect(other.getByText("This link is damaged")).toBeVisible();
  await other.reload();
  await expect(other.getByText("This link is damaged")).toBeVisible();
  await expect(verdict(other)).toBeVisible();
  await other.close();
});

test("a draft survives a reload, an example, a link and editing those", async ({ page }) => {
  await start(page);
  await retype(floor(page), "11");
  await page.reload();
  await expect(floor(page)).toHaveValue("11");
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await start(page, "#example=short-requests");
  await expectCode(page, "NO_HINT");
  await start(page);
  await expect(floor(page)).toHaveValue("11");
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await retype(floor(page), "22");
  await page.reload();
  await expect(floor(page)).toHaveValue("22");
  await field(page, "Examples and drafts").selectOption(await page.getByRole("option", { name: /Changed: Four replicas/ }).getAttribute("value"));
  await expect(floor(page)).toHaveValue("11");
});

test("a version 1 draft keeps opening", async ({ page }) => {
  await page.addInitScript((text) => localStorage.setItem("cpol.draft.v1.1-1", JSON.stringify({ savedAt: 1, title: "", text })), example("lookups-time-out"));
  await start(page);
  await expectCode(page, "TIMEOUT");
});

test("each tab keeps its own text through a reload", async ({ page, context }) => {
  await start(page);
  await retype(floor(page), "11");
  const second = await context.newPage();
  await start(second);
  await expect(floor(second)).toHaveValue("11");
  await retype(floor(page), "22");
  await retype(floor(second), "33");
  for (const [tab, value] of [[page, "22"], [second, "33"]]) {
    await tab.reload();
    await expect(floor(tab)).toHaveValue(value);
    await expect(tab.getByRole("option", { name: /^Changed:/ })).toHaveCount(2);
  }
});

test("drafts are renamed, opened and deleted", async ({ page }) => {
  await start(page);
  await paste(page.locator("body"), policy("{minimumMatchedTokens: 7}", "prod"));
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await click(page, "Drafts");
  await expect(field(page, "Name of the draft")).toHaveValue("CachePolicy prod/default");
  await retype(field(page, "Name of the draft"), "<b>mine</b>\n");
  await expectAccessible(page);
  await click(page.getByRole("dialog"), "Open");
  await expect(floor(page)).toHaveValue("7");
  await page.reload();
  await expect(field(page, "Examples and drafts").locator(":checked")).toContainText("Draft: <b>mine</b>");
  await click(page, "Drafts");
  await page.getByRole("button", { name: "Delete" }).dblclick();
  await expect(field(page, "Name of the draft")).toBeVisible();
  await click(page, "Delete");
  await click(page, "Delete for good");
  await click(page, "Done");
  await expect(page.getByRole("option", { name: /^Draft:/ })).toHaveCount(0);
});

test("a link and a reload keep Time, the baseline and a borrowed scenario", async ({ page, browser }) => {
  await start(page, "#example=shared-system-prompt&lookup=2");
  await paste(floor(page), policy("{evictionTTL: 1h}", "prod"));
  await click(page, "Pin as baseline");
  await retype(field(page, "evictionTTL"), "10m");
  await field(page, "Time after the lookup").press("End");
  await expectCode(page, "NO_HINT");
  const shown = async (tab) => Promise.all([".introduction", ".verdict", ".compare"].map((part) => tab.locator(part).innerText()));
  const before = await shown(page);
  expect(before.join()).toMatch(/A shared system prompt[^]*later[^]*1h → 10m/);
  await page.reload();
  expect(await shown(page)).toEqual(before);
  await click(page, "Share");
  const other = await browser.newPage();
  await other.goto(page.url());
  expect(await shown(other)).toEqual(before);
  await other.close();
});

test("dropped files are one input, and a trace is known by its content", async ({ page }) => {
  await start(page);
  await drop(page, ...example("unknown-keys").split("---\n").map((part, at) => [`${at}.jsonl`, part]));
  await expectCode(page, "UNKNOWN_MODEL");
  await drop(page, ["trace.txt", gzipSync(smallTrace)]);
  await expect(page.locator(".reuse")).toBeVisible();
  expect(await downloaded(page)).toBe(example("unknown-keys"));
});

test("a manifest can be pasted wherever the focus is, and one of its namespaces picked", async ({ page }) => {
  await start(page);
  const item = (namespace, minimumMatchedTokens) =>
    ({ apiVersion: "inferencecache.io/v1alpha1", kind: "CachePolicy", metadata: { name: "p", namespace }, spec: { minimumMatchedTokens } });
  for (const [at, target] of [page.locator("body"), floor(page), field(page, "requireChain"), field(page, "Examples and drafts")].entries()) {
    await paste(target, JSON.stringify({ apiVersion: "v1", kind: "List", items: [item("a", at + 1), item("b", 99)] }));
    await expect(floor(page)).toHaveValue(String(at + 1));
  }
  await expectFate(page, "vllm-1", "");
  await field(page, "Namespace").selectOption("b");
  await expect(floor(page)).toHaveValue("99");
  await expectFate(page, "vllm-1", "minimumMatchedTokens");
});

test("blocked storage and a blocked clipboard are worked around", async ({ page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("blocked", "SecurityError"); } });
    navigator.clipboard.writeText = () => Promise.reject(new Error("blocked"));
  });
  await start(page);
  await retype(floor(page), "8");
  await expectFate(page, "vllm-1", "");
  await expect(page.getByText("this draft is not saved")).toBeVisible();
  await click(page, "Share");
  await expect(field(page, "Text to copy")).toHaveValue(/#v1=/);
});

test("Ctrl+Z that is held stops at the start of its own text", async ({ page }) => {
  await start(page);
  await retype(floor(page), "11");
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await retype(floor(page), "22");
  await page.keyboard.down("Control");
  for (let repeat = 0; repeat < 20; repeat += 1) await page.keyboard.down("z");
  await page.keyboard.up("z");
  await page.keyboard.up("Control");
  expect(await downloaded(page)).toBe(example("warm-but-busy"));
  await expect(page.getByRole("option", { name: /^Changed:/ })).toHaveText(/minimumMatchedTokens: 11/);
});

test("among 600 replicas, two quick removals take the two that were named", async ({ page }) => {
  await start(page);
  await drop(page, ["large.yaml", fleet(600, 160)]);
  await tab(page, "Replicas");
  await field(page, "Remove r4").waitFor();
  await page.evaluate(() => ["r2", "r4"].forEach((id) => document.querySelector(`[aria-label="Remove ${id}"]`).click()));
  expect((await downloaded(page)).match(/(?<=id: )r\d\b/g).join()).toBe("r0,r1,r3,r5,r6,r7,r8,r9");
});
