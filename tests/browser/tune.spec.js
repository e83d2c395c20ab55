import { policy } from "../support/fixtures.js";
import { conversations, slowFleet } from "../support/traffic.js";
import { click, downloaded, expect, expectAccessible, field, open, retype, start, tab, test } from "./playground.js";

const text = `# Ours.\n${policy("{evictionTTL: 1m}")}---\n${slowFleet}`;
const card = (page) => page.locator(".tune");
const points = (page) => page.locator("[data-trial]");

test("a better policy is found, applied and undone, and so is any other point", async ({ page }) => {
  await start(page);
  await open(page, text);
  await open(page, conversations, "trace.jsonl");
  await page.getByText("Leave fields alone").click();
  await field(page, "Keep minimumPrefixTokens").check();
  await click(page, "Find a better policy");
  await expect(page.locator("[data-advice=change]")).toContainText(/Change \d fields/, { timeout: 60_000 });
  await expect(page.getByRole("region", { name: "Drills" }).getByRole("row")).toHaveCount(6);
  await expect(field(page, "Trial")).not.toContainText("minimumPrefixTokens");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await card(page).locator(".scroll").evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth))).toEqual([0, 0]);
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
  await click(page, "Find a better policy");
  await expect.poll(() => points(page).count(), { timeout: 60_000 }).toBeGreaterThan(2);
  await click(page, "Cancel");
  await expect(card(page)).toContainText(/neither confirmed nor drilled[^]*Best so far/);
  // Which trial is the best depends on how many came before the click.
  const times = (await page.locator("[data-trial]:not(.rough)").allTextContents()).flatMap((it) => /(\d+) ms,/.exec(it)?.[1] ?? []);
  const best = `${Math.min(...times)} ms`;
  await expect(page.locator(".trial .figure b")).toHaveText(best);
  await click(page, "Apply this policy");
  await click(page, "Run");
  await expect(page.locator(".ttft b")).toHaveText(best);
});
