import { example, fleet, joined, policy, recordings } from "../support/fixtures.js";
import { click, editLine, expect, expectCode, expectFate, field, lane, open, start, tab, test, verdict } from "./playground.js";

const fates = (page) => page.locator("[data-replica]").evaluateAll((lanes) => Object.fromEntries(lanes.map(({ dataset }) => [dataset.replica, dataset.droppedAt || null])));

test("it starts on four replicas with four fates", async ({ page }) => {
  await start(page);
  await expect(verdict(page)).toContainText("1 of 4 replicas is offered");
  expect(await fates(page)).toEqual({ "vllm-0": null, "vllm-1": "minimumMatchedTokens", "vllm-2": "freshness", "vllm-3": "scope" });
  await expect(page.locator("footer")).toContainText("77e7298");
});

test("recorded scenarios show every reason code and every stage", async ({ page }) => {
  await start(page);
  const shown = new Set();
  for (const recorded of recordings("lookups.jsonl")) {
    for (const [at, { response, droppedAt }] of recorded.expected.lookups.entries()) {
      const facts = [response.reasonCode, ...Object.values(droppedAt)];
      if (facts.every((fact) => shown.has(fact))) continue;
      facts.forEach((fact) => shown.add(fact));
      const title = `${recorded.name} ${at}`;
      await open(page, joined({ documents: recorded.documents.map((document) => (document.kind === "Scenario" ? { ...document, title } : document)) }));
      await page.getByRole("heading", { name: title, exact: true }).waitFor();
      if (at > 0) await field(page, "Lookup").selectOption(String(at + 1));
      await expectCode(page, response.reasonCode);
      await expect.poll(() => fates(page)).toEqual(droppedAt);
    }
  }
  // Nine codes, ten stages, and survival.
  expect(shown.size).toBe(20);
});

test("typing a lower minimumMatchedTokens changes a lane", async ({ page }) => {
  await start(page);
  await editLine(page, "minimumMatchedTokens: 64");
  for (let left = "64".length; left > 0; left -= 1) await page.keyboard.press("Backspace");
  await page.keyboard.type("48");
  await expectFate(page, "vllm-1", "");
});

test("bad input shows its line, and the last good result stays, marked stale", async ({ page }) => {
  await start(page);
  await editLine(page, "routingFloorScore");
  await page.keyboard.type("\nevictionTTL: 1d");
  await expect(page.getByRole("alert")).toContainText(/line 9.*unknown unit.*24h/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("1d");
  await expect(page.getByText("Stale:")).toBeVisible();
  await expectCode(page, "PREFIX_MATCH");
  await tab(page, "Policy");
  await click(page, "line 9");
  await expect(page.locator(".cm-content")).toBeFocused();
});

test("a lane shows its blocks and factors, and its remedy applies with one click", async ({ page }) => {
  await start(page);
  const detail = page.getByRole("group", { name: "The selected replica" });
  await lane(page, "vllm-0").click();
  await expect(detail).toContainText(/131 matched.*2,096 tokens.*0.933 freshness.*0.8 pressure.*1043.3 score/);
  await lane(page, "vllm-2").click();
  await expect(detail).toContainText("131 stale");
  await click(detail, "Apply");
  await expectFate(page, "vllm-2", "");
  await expect(field(page, "evictionTTL")).toHaveValue("30m21s");
});

test("the timeline picks a lookup, and a silent miss is explained", async ({ page }) => {
  await start(page, "#example=hottest-prefix-expires");
  await page.getByRole("button", { name: /lookup 2/ }).click();
  await expectCode(page, "AFFINITY_HINT");
  await expect(page.getByText(/the TTL sweep removed it at \+5m/)).toBeVisible();
  await expect(page.getByText(/0x[0-9a-f]{16} mod 2 = [01]/)).toBeVisible();
});

test("the strips mark where time and a knob flip the verdict", async ({ page }) => {
  await start(page);
  await click(page, "from +28m");
  await expectCode(page, "AFFINITY_HINT");
  await field(page, "Time after the lookup").fill("0");
  await expectCode(page, "PREFIX_MATCH");
  await click(page, "from 2097");
  await expectFate(page, "vllm-0", "minimumMatchedTokens");
});

test("the index view shows the fill and who goes next", async ({ page }) => {
  await start(page, "#example=hot-entries-evicted-first");
  await field(page, "eviction").getByRole("button", { name: "LFU" }).click();
  await click(page, "Show the index");
  await expect(page.locator(".index")).toContainText(/Cap: 48 entries of 48.*under LRU.*\(nightly\).*under LFU in force.*\(nightly\)/);
  await page.getByRole("button", { name: /lookup 2/ }).click();
  await expect(page.locator(".index")).toContainText(/under LRU.*\(nightly\) 20m old, 1 use.*under LFU in force.*\(unused\)/);
});

test("a pinned baseline shows what an edit changes", async ({ page }) => {
  await start(page);
  await click(page, "Pin as baseline");
  await field(page, "minimumMatchedTokens").fill("3000");
  await expect(page.locator(".compare")).toContainText(/64 → 3000.*was PREFIX_MATCH → vllm-0, and is now AFFINITY_HINT.*offered at 1043.3dropped at minimumMatchedTokens/);
});

test("a policy opened alone is tried on the current scenario", async ({ page }) => {
  await start(page);
  await open(page, Buffer.from(`\ufeff${policy("{minimumMatchedTokens: 16}", "prod").replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(page.getByText("moved to the namespace prod")).toBeVisible();
  await expectFate(page, "vllm-1", "");
});

test("markup in an id or a title is text", async ({ page }) => {
  await start(page);
  const markup = "<img src=x onerror=alert(1)>";
  await open(page, example("four-fates").replaceAll("vllm-0", JSON.stringify(markup)).replace(/title: .*/, `title: "<b>${markup}</b>"`));
  await expect(page.getByRole("heading", { name: `<b>${markup}</b>` })).toBeVisible();
  await expect(verdict(page)).toContainText(markup);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("a thousand replicas are grouped by fate and can be searched", async ({ page }) => {
  await start(page);
  await open(page, fleet(1000, 4800));
  await expect(verdict(page)).toContainText("334 of 1,000 replicas");
  await expect(page.locator("[data-replica]")).toHaveCount(16);
  await field(page, "Find a replica").pressSequentially("r998");
  await expect(page.locator("[data-replica]")).toHaveCount(1);
  await field(page, "minimumMatchedTokens").fill("48");
  await expectFate(page, "r998", "");
});
