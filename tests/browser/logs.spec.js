import { gzipSync } from "node:zlib";

import { ownLayoutLog, savedLog } from "../support/fixtures.js";
import { click, downloaded, drop, expect, expectAccessible, field, open, start, test, verdict } from "./playground.js";

const rules = "Name the depot that holds the parcel, and never promise a day of delivery. ".repeat(20);
const tool = (name) => ({ type: "function", function: { name, description: rules } });
const chat = (system, tools) => ({ messages: [{ role: "system", content: system }, { role: "user", content: "Where is it?" }], tools });
const lines = (bodies) => bodies.map((body, at) => JSON.stringify({ timestamp: 1767225600 + at, body })).join("\n");
const log = lines([
  ...[10, 11, 12, 13, 14, 15].map((minute) => chat(`<img src=x> It is 09:${minute}. ${rules}`)),
  "",
  chat("Use the tools.", [tool("track"), tool("refund")]),
  chat("Use the tools.", [tool("refund"), tool("track")]),
]);
const card = (page) => page.getByRole("region", { name: "Prefix breakers" });

test("a log names its breakers, is shared without its text, and opens a pair", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await start(page);
  await drop(page, ["gateway.log.gz", gzipSync(log)]);
  await expect(card(page).getByRole("listitem")).toHaveText([
    /^A date or time in messages\[0\]\.contentMove its whole line.*tokens in 5 requests/,
    /^The order of tools in toolsSend the tools.*tokens in 1 request/,
  ]);
  await expect(card(page)).toContainText("estimated");
  await expect(page.getByText("1 line with no request")).toBeVisible();
  await expectAccessible(page);

  const trace = await downloaded(page, "Download as a shareable trace");
  expect(trace.trim().split("\n").map((line) => JSON.parse(line).timestamp / 1000)).toEqual([0, 1, 2, 3, 4, 5, 7, 8]);
  expect(trace).not.toMatch(/depot|1767225/);

  await card(page).getByRole("button", { name: "Open a pair" }).first().click();
  await expect(page.getByText(/Move the time to the end of the last message/).first()).toBeVisible();
  await expect(verdict(page)).toBeInViewport();
  await expect(page.locator("main img")).toHaveCount(0);
  await click(page, "Replay");
  await expect(card(page).getByRole("listitem")).toHaveCount(2);
});

test("a sound log says so, and one with no times opens in the lanes", async ({ page }) => {
  await start(page);
  await open(page, lines([chat(rules), chat(rules)]), "sound.jsonl");
  await expect(card(page)).toContainText("No tokens are lost");
  await open(page, `${JSON.stringify(chat(rules))}\n`.repeat(3), "timeless.jsonl");
  await expect(page.getByRole("heading", { name: "Where the requests part" })).toBeVisible();
  await expect(card(page)).toHaveCount(0);
});

test("the fields of a log that fits no layout are picked, and kept", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await start(page);
  await open(page, ownLayoutLog, "own.log");
  await expect(field(page, "Where a row has its request")).toHaveValue("call.sent");
  await expect(field(page, "Where a row has its time")).toHaveValue("call.received");
  await field(page, "Where a row has its outputTokens").selectOption("meter.out");
  await expectAccessible(page);
  await click(page, "Read the log so");
  await expect(page.getByText(/9 requests/).first()).toBeVisible();
  await expect(field(page, "Where a row has its request")).toHaveCount(0);

  await page.reload();
  await page.getByRole("navigation").waitFor();
  await open(page, ownLayoutLog, "next.log");
  await expect(page.getByText(/9 requests/).first()).toBeVisible();
});

test("a log's models are offered, and a pick is replayed", async ({ page }) => {
  await start(page);
  await open(page, savedLog("three-models.jsonl"), "gateway.log");
  await expect(field(page, "What house is")).toHaveValue("model");
  await field(page, "What house-legal is").selectOption("adapter");
  await expect(page.getByText(/7 requests/).first()).toBeVisible();
  await expect(field(page, "What small is")).toHaveValue("other");
  await expectAccessible(page);
});
