// Files of every kind, opened, dropped and pasted.
import { gzipSync } from "node:zlib";

import { example, policy } from "../support/fixtures.js";
import { hostPage } from "./embedding.js";
import { click, downloaded, drop, editLine, expect, expectAccessible, expectCode, expectFate, field, open, paste, start, test } from "./playground.js";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const STRANGERS = [
  ["\n", "it is empty"],
  [`<!DOCTYPE html><pre>${policy("{}")}</pre>`, "it is a web page"],
  ["version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "it is a Git LFS pointer"],
  ["Buy milk.", "it is of no kind that cpol knows"],
];

test("what cannot be opened is named however it comes, and the policy stays", async ({ page }) => {
  await start(page);
  const mine = policy("{minimumMatchedTokens: 16}", "prod");
  await open(page, mine);
  const ways = [(text) => open(page, text, "policy.yaml"), (text) => drop(page, ["policy.yaml", text]), (text) => paste(page.locator("body"), text)];
  for (const way of ways) {
    for (const [text, words] of STRANGERS) {
      await way(text);
      await expect(page.getByText(`was not opened: ${words}`)).toBeVisible();
    }
  }
  await open(page, utf16(mine).subarray(2));
  await expect(page.getByText("UTF-16 with no byte order mark")).toBeVisible();
  expect(await downloaded(page)).toBe(mine);
});

test("a manifest opens gzipped and in big-endian UTF-16, but not cut short", async ({ page }) => {
  await start(page);
  const packed = gzipSync(utf16(policy("{minimumMatchedTokens: 16}", "prod")).swap16());
  await open(page, packed.subarray(0, -9));
  await expect(page.getByText("damaged or cut short")).toBeVisible();
  await expectFate(page, "vllm-1", "minimumMatchedTokens");
  await open(page, packed);
  await expectFate(page, "vllm-1", "");
});

test("an embed reads a scenario in UTF-16", async ({ page }) => {
  await page.route("**/wide.yaml", (route) => route.fulfill({ body: utf16(example("lookups-time-out")) }));
  await hostPage(page, '<cpol-playground src="wide.yaml"></cpol-playground>');
  await expectCode(page, "TIMEOUT");
});

test("on a phone the Open panel takes text, keeps what it refuses, and lists what is in use", async ({ page }, info) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await start(page);
  await click(page, "Bring your own");
  await expect(field(page, "Text to open")).toBeFocused();
  await page.keyboard.type("Buy milk.");
  await click(page, "Open this text");
  await expect(page.getByRole("alert")).toContainText("no kind that cpol knows");
  await expect(field(page, "Text to open")).toHaveValue("Buy milk.");
  await paste(field(page, "Text to open"), policy("{minimumMatchedTokens: 16}", "prod"));
  await expectFate(page, "vllm-1", "");

  for (const [kind, shown] of [["two requests", "[data-cause=date]"], ["a cluster's exports", "[data-finding]"], ["a log or a trace", ".breakers [data-cause=date]"]]) {
    await click(page, "Open");
    await click(page, `Sample of ${kind}`);
    await expect(page.locator(shown).first()).toBeVisible();
  }
  await click(page, "Open");
  const files = page.getByRole("list", { name: "Files in use" }).locator("code");
  await expect(files).toHaveText(["sample-log.jsonl", "sample-earlier.txt", "sample-later.txt"]);
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath("open.png") });
  await click(page.getByRole("dialog"), "Remove sample-log.jsonl");
  await expect(files).toHaveCount(2);
  await page.keyboard.press("Escape");
  await expect(field(page, "Traffic")).toHaveValue("chat");
});

test("a request that is pasted among the YAML opens in the lanes", async ({ page }) => {
  await start(page);
  await editLine(page, "routingFloorScore");
  await paste(page.locator(".cm-content"), '{"messages": [{"role": "user", "content": "Hi"}]}');
  await expect(page.getByRole("heading", { name: "One request so far" })).toBeVisible();
});
