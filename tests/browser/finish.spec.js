import { busyTrace } from "../support/fixtures.js";
import { click, expect, expectAccessible, expectFate, field, open, start, tab, test, verdict } from "./playground.js";

// A theme changes only colours, and a width only the layout.
for (const [colorScheme, width] of [["light", 1360], ["dark", 360]]) {
  test(`every view is accessible and fits at ${width} px in ${colorScheme}`, async ({ page }, info) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const inspect = async (name) => {
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await expect(page.locator('[title*="`"]')).toHaveCount(0);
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
    await page.getByText("Events and neighbours").click();
    await field(page, "Add an event").selectOption("replace");
    await click(page, "Add neighbour");
    await field(page, "traffic of neighbour 1").selectOption("file:busy.jsonl");
    await click(page, "Run");
    await page.getByRole("region", { name: "Tenants" }).waitFor();
    await page.getByRole("button", { name: /^Explain a request/ }).click();
    await verdict(page).waitFor();
    await page.getByText("More users, or for longer").click();
    await field(page, "Horizon").fill("0");
    await page.keyboard.press("Enter");
    await field(page, "Values to try").fill("10m, 2h");
    await click(page, "Sweep");
    await page.getByText("Use this value").first().waitFor({ timeout: 60_000 });
    await inspect("replay");
    expect(await page.getByRole("region", { name: "Sweep", exact: true }).evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
    await click(page, "Reference");
    await inspect("reference");
  });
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
  await expect(page.getByRole("group", { name: "The selected replica" })).toBeFocused();
});

test("the focus stays near after Cancel and Open a pair", async ({ page }) => {
  await start(page);
  await click(page, "Open");
  await click(page, "Sample of a log or a trace");
  await page.getByRole("button", { name: "Open a pair" }).waitFor();
  await click(page, "Find a better policy");
  await page.getByRole("button", { name: "Cancel", exact: true }).press("Enter");
  await expect(page.locator(".status")).toBeFocused();
  await page.getByRole("button", { name: "Open a pair" }).press("Enter");
  await expect(page.getByRole("region", { name: "Result" })).toBeFocused();
});

test("Tab follows the screen: the form first, but on a phone the result", async ({ page }) => {
  await start(page);
  for (const [width, first] of [[360, "Result"], [1360, "Input"]]) {
    await page.setViewportSize({ width, height: 900 });
    await expect(page.locator("main > section").first()).toHaveAttribute("aria-label", first);
  }
});

test("a baseline that cannot be replayed says why", async ({ page }) => {
  await start(page, "#example=four-fates");
  const replay = (replica) => `apiVersion: cpol/v2\nkind: Replay\nevents: [{at: 1s, restart: replica-${replica}}]\n`;
  await open(page, replay(99));
  await open(page, busyTrace, "busy.jsonl");
  await click(page, "Pin as baseline");
  await open(page, replay(1));
  await expect(page.getByRole("alert")).toHaveText(/^The baseline could not be replayed: replica-99 is not live/);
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
