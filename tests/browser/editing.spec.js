import { example } from "../support/fixtures.js";
import { click, downloaded, editLine, expect, expectCode, expectFate, field, lane, retype, start, tab, test, verdict } from "./playground.js";

test("policy controls edit the text in place, and undo spans controls and editor", async ({ page }) => {
  await start(page);
  const original = example("four-fates");
  await retype(field(page, "minimumMatchedTokens"), "32");
  await field(page, "requireChain").check();
  await editLine(page, "kind: CachePolicy");
  await page.keyboard.type(" # mine");
  const edited = original.replace("Tokens: 64", "Tokens: 32").replace('"0.1"\n', '"0.1"\n  strategy:\n    requireChain: true\n').replace("CachePolicy", "CachePolicy # mine");
  expect(await downloaded(page)).toBe(edited);
  const undo = page.getByRole("button", { name: "Undo" });
  while (await undo.isEnabled()) await page.keyboard.press("Control+z");
  expect(await downloaded(page)).toBe(original);
  await page.keyboard.press("Control+Shift+z");
  await expect(page.locator(".cm-content")).toContainText("minimumMatchedTokens: 32");
});

test("a bad value stays in its control until it is mended", async ({ page }) => {
  await start(page, "#example=policy-has-no-effect");
  await expect(page.getByText("This namespace has no CachePolicy")).toBeVisible();
  await field(page, "evictionTTL").pressSequentially("1d");
  await expect(page.getByRole("alert")).toContainText("24h");
  await field(page, "evictionTTL").press("Backspace");
  await field(page, "evictionTTL").pressSequentially("h");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await field(page, "minimumMatchedTokens slider").fill("3");
  await expectCode(page, "PREFIX_MATCH");
  expect(await downloaded(page)).toContain("namespace: serving\nspec:\n  evictionTTL: 1h\n  minimumMatchedTokens: 48\n---\n");
});

test("shadowed policies are named, and the manifest can be copied", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await start(page, "#example=two-policies");
  await expect(page.getByText("Shadowed, with no effect: tuned")).toBeVisible();
  await click(page, "Copy manifest");
  await page.getByText("Copied the manifest").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(example("two-policies").split("---")[0]);
});

test("replicas, holds and segments are edited in the table", async ({ page }) => {
  await start(page);
  await tab(page, "Replicas");
  await field(page, "Add a segment to the prompt of hold 1 of vllm-1").selectOption("contract");
  await expectFate(page, "vllm-1", "");
  await retype(field(page, "age of hold 1 of vllm-2"), "1m");
  await expectFate(page, "vllm-2", "routingFloorScore");
  await retype(field(page, "adapterId of hold 1 of vllm-2"), "sql");
  await expectFate(page, "vllm-2", "match");
  await retype(field(page, "hashScheme of vllm-3"), "");
  await expectFate(page, "vllm-3", "");
  await retype(field(page, "blockSize of vllm-3"), "32");
  await expect(lane(page, "vllm-3")).toContainText("block size 32");
  await click(page, "Duplicate vllm-0");
  await expectFate(page, "vllm-4", "");
  await click(page, "Remove vllm-0");
  await click(page, "Add replica");
  await expectFate(page, "vllm-0", "minimumMatchedTokens");
  await click(page, "Remove hold 1 of vllm-0");
  await expectFate(page, "vllm-0", "scope");
  await retype(field(page, "name of the segment contract"), "lease");
  await page.keyboard.press("Enter");
  await retype(field(page, "tokens in lease"), "1024");
  await page.keyboard.press("Enter");
  await expect(verdict(page)).toContainText("holds 1,072 of 1,104 tokens");
  expect(await downloaded(page)).toContain("segments: {system: 48, lease: 1024, question: 40} # in tokens");
});

test("the request is edited in its form", async ({ page }) => {
  await start(page);
  await tab(page, "Request");
  await field(page, "as").selectOption("exact");
  await expectCode(page, "AFFINITY_HINT");
  await click(page, "Remove question from the prompt of the request");
  await expectCode(page, "PREFIX_MATCH");
  await retype(field(page, "slo.ttftMs"), "100");
  await expect(lane(page, "vllm-0")).toContainText("2017.1");
  await retype(field(page, "modelId"), "other");
  await expectCode(page, "UNKNOWN_MODEL");
  await retype(field(page, "deadline"), "5ms");
  await retype(field(page, "latency"), "5ms");
  await expectCode(page, "TIMEOUT");
  await click(page, "Add lookup");
  await expect(field(page, "Lookup")).toHaveValue("2");
});

test("the editor completes fields and explains them on hover", async ({ page }) => {
  await start(page);
  await editLine(page, "routingFloorScore");
  await page.keyboard.type("\naffi");
  await page.getByRole("option", { name: "affinityRouting" }).click();
  await page.keyboard.type("Dis");
  await page.getByRole("option", { name: "Disabled" }).click();
  await expect(page.locator(".cm-content")).toContainText("affinityRouting: Disabled");
  await page.locator(".cm-content").getByText("routingFloorScore").hover();
  await expect(page.locator(".hover-help")).toContainText("Scores are in tokens");
});

test("without CodeMirror the YAML is still editable", async ({ page }) => {
  await page.route("**/editor.js", (route) => route.abort());
  await start(page);
  await tab(page, "YAML");
  await page.locator("textarea").fill(example("four-fates").replace("Tokens: 64", "Tokens: 8"));
  await expectFate(page, "vllm-1", "");
});
