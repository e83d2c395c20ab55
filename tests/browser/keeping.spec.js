import { example, exampleNames } from "../support/fixtures.js";
import { click, downloaded, expect, expectCode, expectFate, field, start, test, verdict } from "./playground.js";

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
  await floor(page).fill("600");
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
  await floor(page).fill("11");
  await page.reload();
  await expect(floor(page)).toHaveValue("11");
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await start(page, "#example=short-requests");
  await expectCode(page, "NO_HINT");
  await start(page);
  await expect(floor(page)).toHaveValue("11");
  await field(page, "Examples and drafts").selectOption("warm-but-busy");
  await floor(page).fill("22");
  await page.reload();
  await expect(floor(page)).toHaveValue("22");
  await field(page, "Examples and drafts").selectOption(await page.getByRole("option", { name: /Draft: Four replicas/ }).getAttribute("value"));
  await expect(floor(page)).toHaveValue("11");
});

test("a version 1 draft keeps opening", async ({ page }) => {
  await page.addInitScript((text) => localStorage.setItem("cpol.draft.v1.1-1", JSON.stringify({ savedAt: 1, title: "", text })), example("lookups-time-out"));
  await start(page);
  await expectCode(page, "TIMEOUT");
});

test("a file can be dropped, and a manifest pasted", async ({ page }) => {
  await start(page);
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "a.yaml"));
    return transfer;
  }, example("unknown-keys"));
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expectCode(page, "UNKNOWN_MODEL");
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, example("lookups-time-out"));
  await expectCode(page, "TIMEOUT");
});

test("blocked storage and a blocked clipboard are worked around", async ({ page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("blocked", "SecurityError"); } });
    navigator.clipboard.writeText = () => Promise.reject(new Error("blocked"));
  });
  await start(page);
  await floor(page).fill("8");
  await expectFate(page, "vllm-1", "");
  await expect(page.getByText("this draft is not saved")).toBeVisible();
  await click(page, "Share");
  await expect(field(page, "Text to copy")).toHaveValue(/#v1=/);
});
