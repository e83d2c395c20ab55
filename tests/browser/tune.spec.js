import { policy } from "../support/fixtures.js";
import { conversations, slowFleet } from "../support/traffic.js";
import { click, downloaded, expect, expectAccessible, field, open, retype, start, tab, test } from "./playground.js";

const text = `# Ours.\n${policy("{evictionTTL: 1m}")}---\n${slowFleet}`;
const card = (page) => page.locator(".tune");
const points = (page) => page.locator("[data-trial]");

async function setHorizon(page, horizon) {
  await page.getByText("More users, or for longer").click();
  await retype(field(page, "Horizon"), horizon);
  await page.keyboard.press("Enter");
}

test("a better policy is found, applied and undone, and so is any other point", async ({ page }) => {
  await start(page);
  await open(page, text);
  await open(page, conversations, "trace.jsonl");
  await setHorizon(page, "0");
  await page.getByText("Leave fields alone").click();
  await field(page, "Keep minimumPrefixTokens").check();
  await click(page, "Find a better policy");
  await expect(page.locator("[data-advice=change]")).toContainText(/Change \d fields/, { timeout: 180_000 });
  await expect(page.getByRole("region", { name: "Drills", exact: true }).getByRole("row")).toHaveCount(6);
  await expect(field(page, "Trial")).not.toContainText("minimumPrefixTokens");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await card(page).locator(".scroll").evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth))).toEqual([0]);
  await page.setViewportSize({ width: 1360, height: 900 });

  const { recommended, trials } = JSON.parse(await downloaded(page, "Download the tuning as JSON"));
  await expect(points(page)).toHaveCount(trials.length);
  await click(page, "Apply this policy");
  expect(await downloaded(page)).toBe(`${recommended.manifest}---\n${slowFleet}`);
  await click(page, "Run");
  await expect(page.locator(".ttft b")).toHaveText(await page.locator(".trial .figure b").textContent());
  await click(page, "Undo this policy");
  expect(await downloaded(page)).toBe(text);

  await page.locator("[data-trial='1']").dispatchEvent("click");
  await page.getByRole("button", { name: "Apply this policy" }).dblclick();
  expect(await downloaded(page)).toContain("{evictionTTL: 1m, affinityRouting: Disabled}");
  for (const [objective, marks] of [["reuse", 1], ["mean", 0]]) {
    await field(page, "Objective").selectOption(objective);
    await expect(card(page).getByText("Stale:")).toHaveCount(marks);
  }
  await tab(page, "Fleet");
  await retype(field(page, "fleet.replicas"), "3");
  await expect(card(page)).toContainText("Stale:");
  await expect(page.getByRole("button", { name: "Apply this policy" })).toBeDisabled();
});

test("trials come in one by one, and Cancel keeps the best so far", async ({ page }) => {
  await start(page);
  await open(page, `${policy("{}")}---\napiVersion: cpol/v2\nkind: Replay\nserver: {blockSize: 512}\n`);
  await click(page, "Replay");
  await setHorizon(page, "0");
  await click(page, "Find a better policy");
  await expect.poll(() => points(page).count(), { timeout: 180_000 }).toBeGreaterThan(2);
  await click(page, "Cancel");
  await expect(card(page)).toContainText(/neither confirmed nor drilled[^]*Best so far/);
  // Which trial is the best depends on how many came before the click.
  const times = (await page.locator("[data-trial]").allTextContents()).flatMap((it) => /(\d+) ms,/.exec(it)?.[1] ?? []);
  const best = `${Math.min(...times)} ms`;
  await expect(page.locator(".trial .figure b")).toHaveText(best);
  await click(page, "Apply this policy");
  await click(page, "Run");
  await expect(page.locator(".ttft b")).toHaveText(best);
});

test("a gain that ends is shown to, leads to its lookup, and has a cure that can be applied and passed on", async ({ page }) => {
  const capped = `${policy("{affinityRouting: Disabled, evictionTTL: 10m}")}---\n${slowFleet.replace("512", "512, maxEntries: 3000")}`;
  await start(page);
  await open(page, capped);
  await open(page, conversations, "trace.jsonl");
  await expect(page.locator("[data-effect]")).toContainText(/Matches stopped at 10m.*expired/);
  await click(page, "See the first lookup that missed it");
  await expect(page.locator("[data-reason-code]")).toHaveAttribute("data-reason-code", "NO_HINT");
  await setHorizon(page, "7d");
  await expect(page.getByRole("alert")).toContainText("is no horizon");
  await retype(field(page, "Horizon"), "2h");
  await page.keyboard.press("Enter");
  await expect(page.locator("[data-settled]")).toContainText("once settled, at 2h");

  await click(page, "Find a better policy");
  await expect(page.locator("[data-advice]")).toContainText(/^No policy lasts.*kv_cache_report_mode/, { timeout: 180_000 });
  await expect(card(page).getByRole("img", { name: "Reuse, on the way to the horizon" })).toBeVisible();
  expect(await downloaded(page, "Download the tuning as Markdown")).toMatch(/^## Which policy\?\n\nNo policy lasts[^]*cpol tune .*--trace trace.jsonl --horizon 2h/);
  await click(page, "Apply the cure");
  expect(await downloaded(page)).toContain("reportReuse: true");
  await click(page, "Run");
  await expect(page.locator("[data-settled]")).toHaveAttribute("data-settled", "helped");
  await click(page, "Undo the cure");
  expect(await downloaded(page)).toBe(capped);
  await page.reload();
  await expect(page.getByText("Going on for 2h")).toBeVisible();
});

test("replicas are counted and plotted against the target", async ({ page }) => {
  await start(page);
  await open(page, text);
  await open(page, conversations, "trace.jsonl");
  await setHorizon(page, "1h");
  await retype(field(page, "Target"), "20");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is no target");
  await page.keyboard.type("s\n");
  await expect(page.locator("[data-replicas]")).toContainText(/Under this policy, \d+ replicas? keeps?/, { timeout: 180_000 });
  const { replicas } = JSON.parse(await downloaded(page, "Download the count as JSON"));
  await expect(page.locator("[data-replicas]")).toHaveAttribute("data-replicas", String(replicas.policy));
  await expect(page.locator(".size path.dots")).toHaveCount(3);
  await expect(page.locator(".size path.line.fault")).toHaveCount(1);
  await expectAccessible(page);
  await retype(field(page, "Target"), "1s");
  await expect(page.locator(".size")).toContainText("Stale:");
});
