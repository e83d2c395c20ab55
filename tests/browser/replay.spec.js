import { policy, smallTrace } from "../support/fixtures.js";
import { click, downloaded, expect, expectCode, field, open, retype, start, tab, test, verdict } from "./playground.js";

const reuse = (page) => page.locator(".reuse b");
const older = `${policy("{}")}---\napiVersion: cpol/v1\nkind: Replay\n`;

test("an older Replay is converted with a note, shows the TTL cliff, and opens a moment in the lanes", async ({ page }) => {
  await start(page);
  await open(page, older);
  await click(page, "Replay");
  await expect(field(page, "Traffic").locator("option:checked")).toContainText("synthetic");
  await expect(page.locator(".bar-list").first()).toContainText(/This policy.*%Round-robin.*%Least-loaded.*%One unlimited cache.*%/);
  await expect(page.getByRole("region", { name: "Totals and sizing" })).toContainText(/Expected server heap\d+ MiB.*Recommended pod[\d,]+ MiB/);
  await expect(page.locator(".problems .note").first()).toContainText("runs as cpol/v2");
  await expect(page.locator(".verdict")).toContainText(/fleet.mode\s*EventsOnly[^]*fleet.cacheTokens\s*500,000/);
  await page.getByRole("img", { name: "Reason codes" }).locator(".column").nth(50).click();
  await expectCode(page, "AFFINITY_HINT");
  await expect(page.getByText(/the TTL sweep removed it at \+3[01]m/)).toBeVisible();
});

test("a trace is replayed under two policies, swept, and downloaded", async ({ page }) => {
  await start(page);
  await open(page, older);
  await open(page, smallTrace.replaceAll("\n", "\r\n"), "trace.jsonl");
  await expect(field(page, "Traffic")).toHaveValue("file:trace.jsonl");
  await tab(page, "Fleet");
  await page.getByText("More of the engines").click();
  await retype(field(page, "gateway.warmup"), "2");
  await expect(page.getByText("Stale:")).toBeVisible();
  await expect(page.getByRole("button", { name: "Download JSON" })).toBeDisabled();
  await click(page, "Pin as baseline");
  await expect(page.locator(".baseline")).toContainText("the same as this policy and fleet");
  await retype(field(page, "Values to try"), "30m, 2h");
  await click(page, "Sweep");
  await click(page, "Use this value");
  expect(await downloaded(page)).toContain("evictionTTL: 2h");
  await expect(page.locator(".baseline")).toContainText("evictionTTL in serving: 30m → 2h");
  await click(page, "Run");
  await expect(reuse(page)).toHaveText("40.0%");
  await expect(page.getByRole("row", { name: /^Peak entries/ })).toHaveText("Peak entries192160");
  expect(JSON.parse(await downloaded(page, "Download JSON")).summary.reusedTokens).toBe(2048);
  expect(await downloaded(page, "Download CSV")).toMatch(/^endSeconds,requests,.*\n600\.000,3,3584,1024,/);
  expect(await downloaded(page, "Download the sweep as CSV")).toContain("\n2h,0.400000,");
  await expect(page.getByText("in use")).toBeVisible();
  await retype(field(page, "fleet.replicas"), "3");
  await expect(page.locator(".sweep")).toContainText("Stale:");
  await expect(page.getByText("in use")).toHaveCount(0);
});

test("a bad trace names its line", async ({ page }) => {
  await start(page);
  await open(page, `${smallTrace}\nnonsense`, "trace.jsonl");
  await expect(page.getByRole("alert")).toContainText("line 5 of the trace");
});

test("a long run shows progress and can be cancelled", async ({ page }) => {
  await start(page, "#example=four-fates&view=replay");
  await reuse(page).waitFor({ timeout: 60_000 });
  await field(page, "Values to try").fill(Array(60).fill("1h").join(","));
  await click(page, "Sweep");
  await expect.poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
  await expect(page.getByRole("progressbar")).toBeInViewport();
  await page.getByRole("button", { name: /^Explain a request/ }).click();
  await expect(verdict(page)).toBeInViewport();
  await click(page, "Cancel");
  await expect(page.getByText("Cancelled the sweep.")).toBeInViewport();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await field(page, "Traffic").selectOption("single-turn");
  await expect(reuse(page)).toHaveText("0.0%", { timeout: 60_000 });
});
