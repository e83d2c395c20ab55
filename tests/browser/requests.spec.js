// Two real requests: where they part, in the page and in an embed.
import { read } from "../support/fixtures.js";
import { hostPage } from "./embedding.js";
import { click, downloaded, drop, editLine, expect, expectAccessible, expectCode, expectFate, field, lane, paste, start, test, verdict } from "./playground.js";

const CSP = read("docs/reference/embedding.md").match(/^default-src.*/m)[0];
const RULES = "Ask for the tracking number before you say anything about a parcel. ".repeat(12);
const body = (opening) => JSON.stringify({ model: "m", messages: [{ role: "system", content: `${opening}\n${RULES}` }, { role: "user", content: "Hello" }] }, null, 2);
const [MONDAY, TUESDAY] = ["Today is 2026-03-02.", "Today is 2026-03-03."].map(body);

const parting = (scope) => scope.getByRole("group", { name: "Where the prompts part" });
const lookedUp = (scope) => scope.getByRole("group", { name: "The prompt looked up" });

test("two pasted bodies show where they part, and the fix can be applied and undone", async ({ page }) => {
  await start(page);
  await paste(page.locator("main"), `${MONDAY}\n${TUESDAY}`);
  await expect(parting(page)).toHaveAttribute("data-cause", "date");
  await expect(parting(page)).toContainText("messages[0].content");
  await expect(parting(page)).toContainText(/\d+ more tokens are shared/);
  await expect(parting(page).locator("mark")).toHaveCount(2);
  await expect(verdict(page)).toContainText("estimated");
  await expectCode(page, "AFFINITY_HINT");
  await expectAccessible(page);
  await click(page, "Apply the fix");
  await expectCode(page, "PREFIX_MATCH");
  await page.keyboard.press("Control+z");
  await expectCode(page, "AFFINITY_HINT");
});

test("bodies may be dropped one after the other, with a reload between", async ({ page }) => {
  await start(page);
  await drop(page, ["monday.json", MONDAY]);
  await expect(page.getByRole("heading", { name: "One request so far" })).toBeVisible();
  await page.reload();
  await verdict(page).waitFor();
  await drop(page, ["tuesday.json", TUESDAY]);
  await expect(parting(page)).toHaveAttribute("data-cause", "date");
  await click(page, "Share");
  await expect(page.getByText("The link holds the prompts' text")).toBeVisible();
});

test("a prompt is edited key by key, and the lanes follow", async ({ page }) => {
  await start(page);
  await drop(page, ["a.json", MONDAY], ["b.json", TUESDAY]);
  await click(lookedUp(page), "Edit as text");
  const system = field(page, "messages[0].content of second");
  await expect(system).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(parting(page)).toHaveAttribute("data-cause", "value");
  await page.keyboard.type("2");
  await expect(parting(page)).toHaveAttribute("data-cause", "none");
  await expectFate(page, "vllm-0", "");
  await page.keyboard.press("End");
  await page.keyboard.type(' <img src=x> "a: #b', { delay: 20 });
  await expect(lookedUp(page).locator(".tokens")).toContainText('<img src=x> "a: #b');
  await expect(system).toBeFocused();
  await expect(parting(page).locator("img")).toHaveCount(0);
  expect(await downloaded(page)).toContain('Today is 2026-03-02. <img src=x> \\"a: #b');
});

test("a pair that is pasted into the editor opens too", async ({ page }) => {
  await start(page);
  await editLine(page, "segments:");
  await paste(page.locator(".cm-content"), `${MONDAY}\n${TUESDAY}`);
  await expect(parting(page)).toHaveAttribute("data-cause", "date");
});

test("a request with an image is kept, and compared", async ({ page }) => {
  await start(page);
  const image = JSON.stringify({ messages: [{ role: "user", content: [{ type: "image_url", image_url: { url: "https://example.com/a.png" } }] }] });
  await paste(page.locator("main"), MONDAY + image);
  await expect(page.getByRole("heading", { name: "Where the requests part" })).toBeVisible();
  await expect(page.locator(".problems .error")).toHaveCount(0);
  expect(await downloaded(page)).toContain("a.png");
});

test("on a phone the two texts stack, and nothing sticks out", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await start(page, "#example=reordered-tools");
  await expect(parting(page)).toHaveAttribute("data-cause", "toolOrder");
  await click(lookedUp(page), "Edit as text");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("an embed runs a template under the documented CSP, and tells only the true result", async ({ page }) => {
  await page.addInitScript(() => document.addEventListener("cpol-result", ({ detail }) => (window.told ??= []).push(detail.result.lookups.length)));
  await hostPage(page, '<cpol-playground example="template-drops-reasoning" knobs=""></cpol-playground>', CSP);
  await expect(parting(page)).toHaveAttribute("data-cause", "template");
  await expect(parting(page).locator(".tokens").first()).toHaveCSS("white-space", "pre-wrap");
  await expect(parting(page).locator("mark").first()).toBeInViewport();
  expect(await page.evaluate(() => window.told)).toEqual([1]);
});

test("an embed that is given a request keeps the reader's text, and fetches no tokenizer", async ({ page }) => {
  await hostPage(page, '<cpol-playground example="shared-system-prompt"></cpol-playground>', CSP);
  await click(page, "Edit");
  await editLine(page, "segments:");
  await page.keyboard.type("\ntokenizer: some/model");
  await editLine(page, "segments:");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(", real: {prompt: Hello}");
  await expect(page.locator(".problems .warning")).toContainText("some/model is not loaded");
  await expect(lane(page, "vllm-1")).toBeVisible();
});
