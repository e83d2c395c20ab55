// Measures a guide's first verdict, the page's edits against a frame, and its replay against the command. It prints lines for judge.js.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { chromium as browserType } from "@playwright/test";

import { chromium, example, exampleNames, fleet, root } from "../support/fixtures.js";
import { serve } from "../support/server.js";

const FRAME_MS = 1000 / 60;
const { server, url } = await serve(0);
const browser = await browserType.launch(chromium);

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

const say = (line) => console.log(JSON.stringify(line));
const row = (what, measured, against, unit, { guard, goal = 1 }) => say({ what, measured, against, unit, guard, goal });

/** A frame does not grow when the machine is slow, so these guards leave more room than others. */
function frameRows(what, costs, guards) {
  row(`${what}, median`, quantile(costs, 0.5), FRAME_MS, "ms", { guard: guards.median });
  row(`${what}, 95th percentile`, quantile(costs, 0.95), FRAME_MS, "ms", { guard: guards.p95 });
}

async function openPage(fragment) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
  await page.goto(`${url}/${fragment}`);
  // The strips come last; until then a worker is still being compiled.
  await page.locator(".bands rect").first().waitFor({ state: "attached" });
  return page;
}

/** For each edit, the main thread's time from the input to the end of the frame's painting, without the wait for the frame. */
const timeEdits = (page, where, count) =>
  page.evaluate(async ([target, edits]) => {
    const costs = [];
    const control = document.querySelector(target);
    control.focus();
    for (let edit = 0; edit < edits; edit += 1) {
      await new Promise((resolve) => setTimeout(resolve, 60));
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      if (control.isContentEditable) document.execCommand("insertText", false, edit === 0 ? " #" : "x");
      else Object.assign(control, { value: String(16 + 40 * edit) }).dispatchEvent(new Event("input", { bubbles: true }));
      // The edit is made as a frame starts, so a task queued now runs once that frame is painted.
      await new Promise((resolve) => setTimeout(resolve));
      costs.push(performance.now() - start);
    }
    return costs;
  }, [where, count]);

async function edits() {
  const costs = [];
  for (const name of exampleNames) {
    const page = await openPage(`#example=${name}`);
    costs.push(...(await timeEdits(page, 'input[aria-label="minimumMatchedTokens"]', 30)));
    await page.close();
  }
  frameRows("an edit on the examples", costs, { median: 1, p95: 2.5 });
}

async function typing(what, text, guards) {
  const page = await openPage("");
  await page.locator("[data-open]").setInputFiles({ name: "large.yaml", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator('[data-replica="r0"]').waitFor();
  await page.getByRole("tab", { name: "YAML" }).click();
  await page.locator(".cm-line").first().click();
  await page.keyboard.press("End");
  frameRows(`a keystroke with ${what}`, await timeEdits(page, ".cm-content", 100), guards);
  await page.close();
}

async function replay(trace) {
  const page = await openPage("");
  const [native, wasm] = [[], []];
  await page.evaluate(() => {
    window.longestGap = 0;
    let last = performance.now();
    setInterval(() => {
      window.longestGap = Math.max(window.longestGap, performance.now() - last);
      last = performance.now();
    }, 5);
  });
  for (let round = 0; round < 5; round += 1) {
    let start = performance.now();
    execFileSync(join(root, "target/release/cpol"), ["replay", "--trace", trace], { stdio: "ignore" });
    native.push(performance.now() - start);
    start = performance.now();
    await page.locator("[data-open]").setInputFiles(trace);
    await page.getByRole("progressbar").waitFor();
    await page.waitForFunction(() => document.querySelector(".figure"), null, { polling: 20, timeout: 120_000 });
    wasm.push(performance.now() - start);
  }
  row("the conversation trace in Chromium, against the command", quantile(wasm, 0.5), quantile(native, 0.5), "ms", { guard: 2.1, goal: 1.5 });
  const memoryOf = async () => (await (await import("./cpol-worker.js")).default()).memory.buffer.byteLength / 2 ** 20;
  row("its wasm memory, against 512 MiB", Math.max(...(await Promise.all(page.workers().map((worker) => worker.evaluate(memoryOf))))), 512, "MiB", { guard: 0.27 });
  row("the page's longest pause meanwhile, against 100 ms", await page.evaluate(() => window.longestGap), 100, "ms", { guard: 2 });
}

/** Only what the page itself names may come, so nothing that a script fetches can be behind the verdict. */
async function firstVerdict(guide) {
  const [page, bodies] = [await browser.newPage(), []];
  await page.route(/embed-\w+\.js|\.wasm|\.yaml/, () => {});
  page.on("response", (response) => bodies.push(response.body()));
  await page.goto(`${url}/manual/guide/${guide}/`);
  await page.locator("[data-reason-code]").first().waitFor();
  const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  row(`the ${guide} guide's first verdict, against 30 KB`, bytes / 1000, 30, "KB", { guard: 1 });
  await page.close();
}

/** With every embed on the screen, and the wasm held back until the page has been drawn. */
async function layoutShift(what, path, body) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 16_000 } });
  await page.route("**/*.wasm", (route) => setTimeout(() => route.continue(), 500));
  if (body) await page.route(`**${path}`, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(url + path);
  const tops = () => page.locator("cpol-playground, cpol-playground + *, [data-reason-code]").evaluateAll((all) => all.map((it) => it.getBoundingClientRect().top));
  const before = await tops();
  for (const embed of await page.locator("cpol-playground").all()) await embed.locator(".frame [data-reason-code]").waitFor();
  const after = await tops();
  const shifts = before.map((top) => Math.min(...after.map((now) => Math.abs(now - top))));
  row(`the largest shift ${what}, against a pixel`, Math.max(...shifts), 1, "px", { guard: 0.9, goal: 0.5 });
  await page.close();
}

for (const guide of ["cachepolicy", "prompts"]) {
  await firstVerdict(guide);
  await layoutShift(`in the ${guide} guide`, `/manual/guide/${guide}/`);
}
const inline = example("reordered-tools").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
await layoutShift("with inline requests", "/host.html", `<!doctype html><script src="embed.js"></script><cpol-playground><pre>${inline}</pre></cpol-playground><p>Below`);
await edits();
await typing("1,000 replicas", fleet(1000, 160), { median: 0.75, p95: 1.2 });
await typing("100,000 entries", fleet(12, 400_000), { median: 1.1, p95: 1.7 });
if (process.env.CPOL_TRACES) await replay(join(process.env.CPOL_TRACES, "mooncake_conversation_trace.jsonl"));
else say({ skipped: "the replay, as CPOL_TRACES is unset" });
await browser.close();
server.close();
