// A field that is being typed in is never rewritten, and one gesture does one thing.
import { example } from "../support/fixtures.js";
import { click, downloaded, editLine, expect, expectFate, field, lane, retype, start, tab, test } from "./playground.js";

const floor = (page) => field(page, "minimumMatchedTokens");
const original = example("four-fates");
const SLOWLY = { delay: 120 };

test("Enter ends a line, Tab completes, and comments get no completion", async ({ page }) => {
  await start(page);
  await editLine(page, "kind: CachePolicy");
  await page.keyboard.press("Control+a");
  await page.keyboard.type("kind: CachePolicy", SLOWLY);
  await page.keyboard.type("\nmetadata:\n", SLOWLY);
  expect(await downloaded(page)).toMatch(/^kind: CachePolicy\nmetadata:\n *$/);
  await editLine(page, "metadata:");
  await page.keyboard.type(" # na", SLOWLY);
  await page.keyboard.press("Control+Space");
  await page.keyboard.type("m", SLOWLY);
  await expect(page.getByRole("listbox")).toHaveCount(0);
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("\n");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("apiV", SLOWLY);
  await page.getByRole("option", { name: "apiVersion" }).waitFor();
  await page.keyboard.press("Tab", SLOWLY);
  await expect(page.locator(".cm-line").first()).toContainText("apiVersion:");
});

test("a knob takes digits one at a time, and keeps its line and its comment", async ({ page }) => {
  await start(page);
  await floor(page).click();
  for (const key of ["End", "Backspace", "Backspace", "9", "6"]) await page.keyboard.press(key);
  expect(await downloaded(page)).toBe(original.replace("Tokens: 64", "Tokens: 96"));
  await retype(floor(page), "1024");
  for (const key of ["Home", "Delete", "2"]) await page.keyboard.press(key);
  await expect(floor(page)).toHaveValue("2024");
  await retype(field(page, "routingFloorScore"), '"0.2"');
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await downloaded(page)).toBe(original.replace("Tokens: 64", "Tokens: 2024").replace('"0.1"', '"0.2"'));
});

test("Ctrl+Z in a name that is being typed undoes only the typing", async ({ page }) => {
  await start(page);
  await retype(floor(page), "8");
  await tab(page, "Replicas");
  const name = field(page, "name of the segment system");
  await name.click();
  await page.keyboard.type("xy");
  await page.keyboard.press("Control+z");
  await expect(name).toHaveValue("system");
  expect(await downloaded(page)).toBe(original.replace("Tokens: 64", "Tokens: 8"));
});

test("a click lands even if leaving a field moves the button", async ({ page }) => {
  await start(page);
  await tab(page, "Replicas");
  await retype(field(page, "id of replica 1"), "first");
  await page.getByRole("button", { name: "Add replica" }).click(SLOWLY);
  await expectFate(page, "first", "");
  await expect(page.locator("[data-replica]")).toHaveCount(5);
  await tab(page, "Policy");
  await retype(field(page, "evictionTTL"), "1d");
  await page.getByRole("button", { name: /^Reset minimumMatchedTokens/ }).click(SLOWLY);
  await expect(floor(page)).toHaveValue("");
});

test("a double click removes one replica, and an arrow key adds no segment", async ({ page }) => {
  await start(page);
  await tab(page, "Replicas");
  await field(page, "Add a segment to the prompt of hold 1 of vllm-0").press("ArrowDown");
  await page.keyboard.press("Escape");
  expect(await downloaded(page)).toBe(original);
  await page.getByRole("button", { name: "Remove vllm-1", exact: true }).dblclick();
  await expect(page.locator("[data-replica]")).toHaveCount(3);
});

test("a control keeps the focus when what it opens appears", async ({ page }) => {
  await start(page);
  for (const control of [page.locator(".compare button"), page.getByRole("button", { name: /the index$/ }), lane(page, "vllm-2")]) {
    await control.press("Enter");
    await expect(page.locator(".compare")).toContainText("the same as the baseline");
    await expect(control).toBeFocused();
  }
});

test("a refused name says why, and goes back", async ({ page }) => {
  await start(page);
  await tab(page, "Replicas");
  await retype(field(page, "name of the segment system"), "contract\n");
  await expect(page.locator(".notice")).toContainText("contract");
  await expect(field(page, "name of the segment system")).toHaveValue("system");
});

test("the forms rename, describe, expect and remove", async ({ page }) => {
  await start(page, "#example=wiped-pod-still-preferred");
  await tab(page, "Replicas");
  await retype(field(page, "id of replica 1"), "pod\n");
  await expect(lane(page, "pod")).toContainText("offered first");
  await expect(page.locator("[data-replica]")).toHaveCount(3);
  await page.getByText("Title, shared keys and server").click();
  await retype(field(page, "title"), "No: not #1 ");
  await retype(field(page, "description"), "One.\nTwo.");
  await expect(page.locator(".introduction")).toHaveText(/No: not #1\s*One\.\s*Two\./);
  await click(page, "Remove the segment thread");
  await click(page, "Remove vllm-1");
  await tab(page, "Request");
  await click(page, "Remove system from the prompt of the request");
  await expect(page.locator(".problems .warning")).not.toHaveCount(1);
  await click(page, "Expect this answer");
  await expect(page.locator(".problems .warning")).toHaveCount(1);
  await click(page, "Remove lookup 1");
  await click(page, "Expect nothing");
  expect((await downloaded(page)).match(/lookup:|expect:|vllm-[01]|thread/g)).toEqual(["lookup:"]);
});
