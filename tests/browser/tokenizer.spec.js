import { readFileSync } from "node:fs";

import { test as withOtherHosts } from "@playwright/test";

import { click, downloaded, expect, expectAccessible, field, open, paste, start, test, verdict } from "./playground.js";

const MODEL = "acme/chat";
const DOWNLOAD = "Download from huggingface.co";
const real = (name) => readFileSync(`${process.env.CPOL_TOKENIZER}/${name}`);
const realFiles = () => ["tokenizer.json", "tokenizer_config.json"].map((name) => [name, real(name)]);

const request = (day) => ({
  messages: [
    { role: "system", content: `${"You answer questions about parcels. ".repeat(20)}Today is ${day}.` },
    { role: "user", content: "Where is my order?" },
  ],
});
const scenario = (top = "") => `apiVersion: cpol/v1
kind: Scenario
${top}
segments:
  monday: ${JSON.stringify(request("Monday"))}
  tuesday: ${JSON.stringify(request("Tuesday"))}
replicas: [{id: vllm-0, holds: [{prompt: [monday]}]}]
steps: [{lookup: {prompt: [tuesday]}}]
`;
const log = ["Monday", "Tuesday", "Friday"].map((day, at) => JSON.stringify({ time: `2026-01-0${at + 1}T00:00:00Z`, body: request(day) })).join("\n");

const line = (page) => page.getByRole("group", { name: "Tokenizer" });
const openAll = (page, files) =>
  page.locator("input[type=file][data-open]").setInputFiles(files.map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) })));

async function expectEstimated(page) {
  await expect(line(page)).toHaveAttribute("data-tokenizer", "");
  await expect(verdict(page).getByText("estimated tokens")).toBeVisible();
}

/** The tokens before the day's name, by Python's `tokenizers` with SmolLM2's files. */
async function expectReal(page, name) {
  await expect(line(page)).toHaveAttribute("data-tokenizer", name);
  await expect(page.getByText("125 tokens shared")).toBeVisible();
  await expect(page.getByText("estimated tokens")).toHaveCount(0);
}

/** Stands in for the hub, lets nothing else out, and returns the addresses that were asked for. */
async function mockHub(context, baseURL, answer) {
  const asked = [];
  await context.route((url) => !url.href.startsWith(baseURL), async (route) => {
    asked.push(route.request().url());
    const reply = await answer(route.request().url().split("/").pop());
    const headers = { "access-control-allow-origin": "*", "access-control-expose-headers": "x-error-code", ...reply?.headers };
    await (reply ? route.fulfill({ ...reply, headers }) : route.abort());
  });
  return asked;
}

withOtherHosts("a named tokenizer is downloaded only on a click, and then kept", async ({ page, context, baseURL }) => {
  const asked = await mockHub(context, baseURL, (name) => (name.startsWith("tokenizer") ? { body: real(name) } : { status: 404 }));
  await start(page);
  await expect(line(page)).toHaveCount(0);
  await open(page, scenario(`tokenizer: ${MODEL}`));
  await click(page, "Share");
  const other = await context.newPage();
  await other.goto(page.url());
  await expectEstimated(other);
  await expect(line(other)).toContainText(`${MODEL} is not loaded`);
  expect(asked).toEqual([]);

  await click(page, DOWNLOAD);
  await expectReal(page, MODEL);
  await expectReal(other, MODEL);
  await page.reload();
  await expectReal(page, MODEL);
  const files = [
    "additional_chat_templates/tool_use.jinja", "chat_template.jinja", "chat_template.json", "config.json",
    "params.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json",
  ];
  expect(asked.toSorted()).toEqual(files.map((name) => `https://huggingface.co/${MODEL}/resolve/main/${name}`));

  await click(page, "Choose a tokenizer");
  await expectAccessible(page);
  await click(page, `Forget ${MODEL}`);
  await expectEstimated(page);
  await expectEstimated(other);
});

withOtherHosts("a download that fails or is cancelled says so, and changes nothing", async ({ page, context, baseURL }) => {
  let reply;
  await mockHub(context, baseURL, () => reply);
  await start(page);
  await open(page, scenario());
  await click(page, "Choose a tokenizer");
  await click(page, DOWNLOAD);
  await expect(line(page).getByRole("alert")).toContainText("Type a model's name");
  await field(page, "Model's name").pressSequentially(MODEL);
  for (const [answer, words] of [
    [{ status: 401, headers: { "x-error-code": "GatedRepo" } }, "is gated"],
    [{ status: 401 }, "Check the spelling"],
    [{ status: 404 }, "has no tokenizer.json"],
    [undefined, "Try again"],
    [{ body: "<html>" }, "it is a web page"],
  ]) {
    reply = answer;
    await click(page, DOWNLOAD);
    await expect(line(page).getByRole("alert")).toContainText(words);
  }
  reply = new Promise(() => undefined);
  await click(page, DOWNLOAD);
  await expect(line(page).getByRole("progressbar")).toBeVisible();
  await click(page, "Cancel");
  await expect(line(page).getByRole("progressbar")).toHaveCount(0);
  await expectEstimated(page);
  expect(await downloaded(page)).toBe(scenario());
});

test("files are told by their content, and serve Scenarios, pasted requests and logs", async ({ page }) => {
  const fetched = [];
  page.context().on("request", (it) => fetched.push(it.url()));
  await start(page);
  await open(page, scenario());
  await expectEstimated(page);
  expect(fetched.filter((url) => url.includes("cpol-tokens"))).toEqual([]);

  await openAll(page, realFiles().map(([, content], at) => [`download (${at})`, content]));
  await expectReal(page, /^\.\/tokenizer-/);
  expect(fetched.filter((url) => url.includes("cpol-tokens"))).not.toEqual([]);
  const name = await line(page).getAttribute("data-tokenizer");
  expect(await downloaded(page)).toContain(`tokenizer: "${name}"\n`);
  await click(page, "Choose a tokenizer");
  await page.getByRole("radio", { name: "The estimate" }).check();
  await expectEstimated(page);
  await page.getByRole("radio", { name }).check();

  await start(page, "#example=four-fates");
  await expect(line(page)).toHaveCount(0);
  await paste(page.locator("main"), JSON.stringify([request("Monday"), request("Tuesday")]));
  await expectReal(page, name);

  await open(page, log, "gateway.log");
  await expect(page.locator(".replay .outcome")).toContainText(name);
  await click(page, "Choose a tokenizer");
  await page.getByRole("radio", { name: "The estimate" }).check();
  await expect(page.locator(".replay .outcome:not(.stale)")).toContainText("estimate");
});

test("a template that does not end is an error, and the next one runs", async ({ page }) => {
  await start(page);
  for (const [template, words] of [
    ["{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "loops or grows without end"],
    ["{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "calls itself without end"],
    ["{% set n = namespace(x='x') %}{% for a in range(99) %}{% set n.x = n.x ~ n.x %}{% endfor %}", "was stopped"],
  ]) {
    await open(page, scenario(`chatTemplate: ${JSON.stringify(template)}`));
    await expect(page.getByRole("alert")).toContainText(words);
  }
  await open(page, "{% for m in messages %}{{ m.content|upper }}{% endfor %}", "template.txt");
  await expect(page.getByRole("group", { name: "The prompt looked up" })).toContainText("TUESDAY");
});

test("files that are broken, or crash the tokenizer, lose nothing", async ({ page }) => {
  const crashing = { ...JSON.parse(real("tokenizer.json")), normalizer: { type: "Replace", pattern: { Regex: "^" }, content: "x" } };
  await start(page);
  await open(page, scenario());
  await expectEstimated(page);
  for (const [content, words] of [
    [real("tokenizer.json").subarray(0, 100_000), "is not JSON"],
    [real("tokenizer_config.json"), "Open it together with tokenizer.json"],
    [JSON.stringify(crashing), "the tokenizer crashed"],
  ]) {
    await open(page, content, "file.json");
    await expect(line(page).getByRole("alert")).toContainText(words);
  }
  expect(await downloaded(page)).toBe(scenario());
  await openAll(page, realFiles());
  await expectReal(page, /tokenizer-/);
});

test("without storage a tokenizer lasts for the visit, and fits a phone", async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(globalThis, "indexedDB", { get: () => undefined }));
  await page.setViewportSize({ width: 360, height: 740 });
  await start(page);
  await openAll(page, [["case.yaml", scenario()], ...realFiles()]);
  await expectReal(page, /tokenizer-/);
  await expect(page.getByText("lasts only until this tab is reloaded")).toBeVisible();
  await click(page, "Choose a tokenizer");
  expect(await page.evaluate(() => globalThis.document.documentElement.scrollWidth)).toBe(360);
});
