import { busyTrace } from "../support/fixtures.js";
import { click, expect, expectAccessible, expectFate, field, open, start, tab, test, verdict } from "./playground.js";

for (const colorScheme of ["light", "dark"]) {
  for (const width of [360, 1360]) {
    test(`every view is accessible and fits at ${width} px in ${colorScheme}`, async ({ page }, info) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      const inspect = async (name) => {
        await expectAccessible(page);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
        await page.screenshot({ path: info.outputPath(`${name}.png`), fullPage: true });
      };
      await start(page, "#example=hot-entries-evicted-first&lookup=3");
      await click(page, "Show the index");
      await click(page, "Pin as baseline");
      await field(page, "eviction").getByRole("button", { name: "LFU" }).click();
      await page.getByRole("button", { name: /^from \+/ }).first().waitFor();
      await inspect("policy");
      await tab(page, "Replicas");
      await inspect("replicas");
      await tab(page, "Request");
      await field(page, "latency").fill("soon");
      await inspect("request-with-error");
      await click(page, "Undo");
      await tab(page, "YAML");
      await page.locator(".cm-content").waitFor();
      await inspect("yaml");
      await click(page, "Replay");
      await tab(page, "Fleet");
      await open(page, busyTrace, "busy.jsonl");
      await field(page, "Add an event").selectOption("replace");
      await click(page, "Add neighbour");
      await field(page, "traffic of neighbour 1").selectOption("file:busy.jsonl");
      await click(page, "Run");
      await page.getByRole("region", { name: "Tenants" }).waitFor();
      await page.getByRole("button", { name: /^Explain a request/ }).click();
      await verdict(page).waitFor();
      await field(page, "Values to try").fill("10m, 2h");
      await click(page, "Sweep");
      await page.getByText("Use this value").first().waitFor();
      await inspect("replay");
      await click(page, "Reference");
      await inspect("reference");
    });
  }
}

test("it works by keyboard alone", async ({ page }) => {
  await start(page);
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses += 1) {
      expect(presses).toBeLessThan(80);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(field(page, "minimumMatchedTokens slider"));
  await page.keyboard.press("ArrowLeft");
  await expectFate(page, "vllm-1", "");
  await page.getByRole("tab", { name: "Policy" }).press("ArrowLeft");
  await page.locator(".cm-content").waitFor();
  await tabTo(page.locator('[data-replica="vllm-2"]'));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "Apply" }));
  await page.keyboard.press("Enter");
  await expectFate(page, "vllm-2", "");
});

test("the theme can be switched, and motion turned off", async ({ page }) => {
  await start(page);
  const style = (property) => page.getByRole("button", { name: "Share" }).evaluate((element, name) => getComputedStyle(element)[name], property);
  expect(await style("transitionDuration")).toContain("0.1s");
  await page.emulateMedia({ reducedMotion: "reduce" });
  expect(await style("transitionDuration")).toBe("0s");
  await click(page, "Switch between light and dark");
  await page.reload();
  expect(await style("backgroundColor")).toBe("rgb(20, 23, 28)");
});

test("it says so when the wasm cannot be loaded", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto("/");
  await expect(page.getByRole("alert")).toContainText("WebAssembly could not be loaded");
});
