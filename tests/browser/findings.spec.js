// A cluster's exports in the page: dropped, opened and pasted.
import { read } from "../support/fixtures.js";
import { click, downloaded, drop, expect, expectAccessible, expectCode, expectFate, field, lane, open, paste, retype, start, tab, test, verdict } from "./playground.js";

const file = (name) => [name, read(`tests/exports/${name}`)];
const [before, after, snapshot, index, manifests] = ["before.txt", "after.txt", "snapshot.json", "cacheindex.yaml", "manifests.yaml"].map(file);
const policy = "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {name: mine, namespace: serving}\nspec: {evictionTTL: 44m}\n";

const panel = (page) => page.getByRole("region", { name: "Findings" });
const finding = (page, code) => page.locator(`[data-finding="${code}"]`);
const expectFindings = (page, codes) => expect(page.locator("[data-finding] .code")).toHaveText(codes);

test("dropped exports show their findings, and each opens in the lanes", async ({ page }) => {
  await start(page);
  await expect(panel(page)).toHaveCount(0);
  await drop(page, before, after, snapshot, manifests);
  await expectFindings(page, ["ttl-cliff", "starved-replica", "dead-replica"]);
  await expect(finding(page, "ttl-cliff")).toContainText(/82%.*What to do.*20m.*Cannot tell/);
  await expect(page.locator(".introduction")).toContainText("Reconstruction");
  await expectFate(page, "vllm-0", "match");
  await expectAccessible(page);

  await finding(page, "dead-replica").getByRole("button").press("Enter");
  await expect(verdict(page)).toContainText("vllm-old");
  await expect(finding(page, "dead-replica").getByRole("button")).toBeFocused();
  await page.reload();
  await expect(finding(page, "dead-replica")).toContainText("Shown below");
  await expectCode(page, "PREFIX_MATCH");

  await click(page, "Replay serving/llama");
  expect(await downloaded(page)).toMatch(/evictionTTL: 20m[^]*tenantId: serving\nfleet:\n {2}replicas: 3\n {2}mode: EventsOnly/);
  await click(page, "Close the findings");
  await expect(panel(page)).toHaveCount(0);
});

test("files may come one after another, in any order, and under one name", async ({ page }) => {
  await start(page);
  await open(page, policy);
  await expect(field(page, "evictionTTL")).toHaveValue("44m");
  await open(page, after[1], "metrics");
  await expect(panel(page)).toContainText(/No findings[^]*or a later scrape/);
  await open(page, before[1], "metrics");
  await expect(panel(page)).toContainText("Give the scrapes oldest first");
  await click(page, "Read metrics (2) earlier");
  await expectFindings(page, ["ttl-cliff"]);
  await expect(finding(page, "ttl-cliff")).toContainText("44m");
  await paste(page.locator("body"), policy.replace("44m", "55m"));
  await expect(field(page, "evictionTTL")).toHaveValue("55m");
  await expectFindings(page, ["ttl-cliff"]);
});

test("a pasted index fills the replica table, and undo leads back", async ({ page }) => {
  await start(page);
  await tab(page, "YAML");
  await paste(page.locator(".cm-content"), index[1]);
  await expect(lane(page, "llama-7d9f-abcde")).toBeVisible();
  const pressure = page.getByRole("textbox", { name: /pressure.*fghij|fghij.*pressure/i });
  await expect(pressure).toHaveValue("0.25");
  await click(page, "Undo");
  await expect(lane(page, "vllm-3")).toBeVisible();
  await click(page, "Edit all your replicas");
  await retype(pressure, "0.5");
  expect(await downloaded(page)).toContain("{id: llama-7d9f-fghij, pressure: 0.5, hitRate: 0.48");
});

test("manifests with a CacheBackend and nothing to find open as its Replay", async ({ page }) => {
  await start(page);
  await drop(page, manifests);
  await expect(field(page, "fleet.replicas")).toHaveValue("3");
  expect(await downloaded(page)).toContain("evictionTTL: 20m");
});

test("a file that is cut off or of vLLM says so, and gives way to the next", async ({ page }) => {
  await start(page);
  await drop(page, ["cut.json", snapshot[1].slice(0, 200)]);
  await expect(panel(page).getByRole("alert")).toContainText(/cut\.json, line 1: .*cut off/);
  await paste(page.locator("body"), '# TYPE vllm:num_requests_running gauge\nvllm:num_requests_running{engine="0"} 2.0\n');
  await expect(panel(page).getByRole("alert")).toContainText("vLLM itself");
  await expect(lane(page, "vllm-3")).toBeVisible();
  await drop(page, ["snapshot.json", snapshot[1].replace("vllm-2", "<img src=x>")]);
  await expect(finding(page, "starved-replica")).toContainText("<img src=x>");
});

test("on a phone the findings fit, and a picked one's verdict comes into view", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 720 });
  await start(page);
  await drop(page, before, after, snapshot, manifests);
  await finding(page, "starved-replica").getByRole("button").click();
  await expectFate(page, "vllm-2", "scope");
  await expect(verdict(page)).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("a value that defeats routing is warned of, with a link into the guide", async ({ page }) => {
  await start(page, "some/folder/");
  await open(page, policy.replace("44m", "2s"));
  await expect(page.locator(".problems .warning")).toContainText("entries expire 2s after");
  await page.goto(await page.getByRole("link", { name: "evictionTTL" }).evaluate((link) => link.href));
  await expect(page.locator(":target")).toHaveText("evictionTTL");
});

test("an answer of Prometheus is plotted, with its finding marked and an incident note", async ({ page }) => {
  await start(page);
  await drop(page, file("prometheus.json"));
  await expectFindings(page, ["hit-rate-fell"]);
  await expect(finding(page, "hit-rate-fell")).toContainText(/UTC[^]*TTL were steady[^]*pods lost reuse too[^]*cpol prompts/);
  await expect(panel(page).locator(".plot:has(path.event) figcaption")).toHaveText(["Reason codes", "Entries in the index", "Evictions: TTL"]);
  await expectFate(page, "pod-0", "match");
  await expectAccessible(page);
  expect(await downloaded(page, "Download an incident note")).toMatch(/^# Incident note: 1 finding[^]*cpol diagnose --format markdown prometheus.json/);
  await click(page, "Close the findings");
  await drop(page, ["panel.csv", '"Time","PREFIX_MATCH"\n2026-12-30 03:00:00,0.7\n']);
  await expect(page.getByText(/a CSV from Grafana[^]*query_range/)).toBeVisible();
});
