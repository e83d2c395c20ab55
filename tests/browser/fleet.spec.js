// The fleet is edited with forms, and the page shows what routing costs.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import { busyTrace, CPOL, read } from "../support/fixtures.js";
import { click, downloaded, drop, expect, expectAccessible, field, lane, open, retype, start, tab, test, verdict } from "./playground.js";

const file = { name: "busy.jsonl", mimeType: "text/plain", buffer: Buffer.from(busyTrace) };

async function run(page) {
  await click(page, "Run");
  await expect(page.locator(".stale")).toHaveCount(0);
}

test.beforeEach(async ({ page }) => {
  await start(page);
  await open(page, busyTrace, file.name);
  await page.locator(".ttft").waitFor();
  await tab(page, "Fleet");
});

test("sending everything to one pod is named, and a guard against load spreads it", async ({ page }) => {
  await expect(page.locator("[data-effect]")).toContainText(/the best baseline[^]*Qwen3-32B[^]*times in ms/);
  await expect(page.locator(".ttft + .bar-list")).toContainText(/This policy.*s.*Round-robin.*s.*Least-loaded.*s/);
  await page.getByText("More of the engines").click();
  // On these, a request outlasts the gap to the next.
  await field(page, "fleet.gpu").selectOption("L40S");
  await retype(field(page, "gateway.warmup"), "0");
  await run(page);
  await expect(page.locator('[data-condition="idle"]')).toHaveCount(7);
  await retype(field(page, "gateway.maxInFlight"), "1");
  await run(page);
  await expect(page.locator('[data-condition="idle"]')).not.toHaveCount(7);
});

test("a replaced pod is marked on the plots, and is gone in the lanes", async ({ page }) => {
  await page.getByText("Events and neighbours").click();
  await field(page, "Add an event").selectOption("replace");
  await retype(field(page, "at of event 1"), "10m");
  await retype(field(page, "replace of event 1"), "replica-1");
  await run(page);
  await expect(page.getByText(/Upright lines: replica-1 .* at 10m/)).toBeVisible();
  await expect(page.getByRole("img", { name: "Hints to a pod that was gone" }).locator(".event")).toHaveCount(1);
  await retype(field(page, "Request number"), "310\n");
  await expect(verdict(page)).toBeInViewport();
  await expect(page.locator(".story")).toContainText(/waited .* first token/);
  await expect(page.locator("li", { has: lane(page, "replica-1") })).toContainText("this pod was gone");
  await expect(page.locator("li", { has: lane(page, "replica-2") })).toContainText(/had [\d,]+ tokens on the GPU/);
  await click(page, "Remove event 1");
  expect(await downloaded(page)).not.toContain("replica-1");
});

test("what the forms make replays as the command does, to the byte", async ({ page }, info) => {
  await page.getByText("Events and neighbours").click();
  await page.getByText("More of the engines").click();
  await field(page, "fleet.mode").selectOption("EventsOnly");
  await retype(field(page, "fleet.cacheTokens"), "40000");
  await field(page, "Add an event").selectOption("scaleTo");
  await click(page, "Add neighbour");
  await retype(field(page, "tenant of neighbour 1"), "batch\n");
  await page.getByLabel("Open its trace").setInputFiles(file);
  await page.getByLabel("AFFINITY_HINT").uncheck();
  await field(page, "trace.timeUnit").selectOption("s");
  await field(page, "trace.timeUnit").selectOption("absent");
  await run(page);
  await expect(page.getByRole("region", { name: "Tenants" }).locator("tbody tr")).toHaveCount(2);
  const text = await downloaded(page);
  expect(text).toMatch(/cpol\/v3[^]*mode: EventsOnly[^]*scaleTo: 12[^]*follow: \[PREFIX_MATCH, TENANT_HOT\]/);
  expect(text).not.toContain("timeUnit");
  writeFileSync(info.outputPath("fleet.yaml"), text);
  writeFileSync(info.outputPath(file.name), busyTrace);
  const command = ["replay", "--csv", "--trace", file.name, "--tenant-trace", `batch=${file.name}`, "fleet.yaml"];
  const printed = execFileSync(CPOL, command, { cwd: info.outputPath(), encoding: "utf8", stdio: "pipe" });
  expect(await downloaded(page, "Download CSV")).toBe(printed);
});

test("a sweep gives each value's time beside the baselines'", async ({ page }) => {
  await retype(field(page, "Values to try"), "1m, 2h");
  await click(page, "Sweep");
  const rows = page.getByRole("region", { name: "Sweep", exact: true }).locator("tbody tr");
  await expect(rows).toHaveText([/^1m.*%.* m?s/, /^2h.*%.* m?s/, /^round-robin.*%.* m?s/, /^least-loaded.*%.* m?s/]);
  await expect(page.locator(".sweep [data-effect]")).toContainText("the best baseline");
  await expect(page.locator(".sweep .problems")).toContainText("with 2h");
});

test("the tab starts with the hardware, and names a model that does not fit", async ({ page }) => {
  await expect(page.locator(".fleet").locator("input:visible, select:visible")).toHaveCount(4);
  const before = await page.locator(".ttft b").textContent();
  await field(page, "fleet.gpu").selectOption("L4");
  await expect(page.locator("[data-fleet]")).toContainText(/does not fit 2 × L4.*gpusPerReplica: 4/);
  await retype(field(page, "fleet.gpusPerReplica"), "8");
  await run(page);
  await expect(page.locator(".ttft b")).not.toHaveText(before);
  await expect(page.locator(".figures")).toContainText(/outside what was measured.*this GPU/);
});

test("a fleet's files fill it in, keep their secrets out of the text, and outlast a reload", async ({ page }) => {
  await drop(page, ...["deployment.yaml", "cachebackend.yaml", "config.json", "metrics.txt"].map((name) => [name, read(`tests/fleet/${name}`)]));
  await expect(page.getByRole("region", { name: "Measured and replayed" })).toContainText("the scrape");
  await expect(page.getByText("far from what was measured")).toBeVisible();
  await page.locator(".assumed summary").click();
  const setting = (name) => page.getByRole("row", { name: new RegExp(`^fleet.${name} `) });
  await expect(setting("maxSeqs")).toContainText(/96.*Deployment prod\/chat/);
  await expect(setting("cacheTokens")).toContainText("/metrics");
  await expectAccessible(page);
  expect(await downloaded(page, "Download as a Replay")).toMatch(/cpol\/v3[^]*replicas: 5[^]*maxSeqs: 96/);
  await retype(field(page, "fleet.replicas"), "3");
  await run(page);
  await expect(page.locator("[data-condition]")).toHaveCount(3);
  expect(await downloaded(page)).not.toContain("not-for-output");
  const summary = await page.locator("[data-fleet]").textContent();
  await page.reload();
  await tab(page, "Fleet");
  await expect(page.locator("[data-fleet]")).toHaveText(summary);
});
