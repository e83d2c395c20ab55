// Files of every kind, opened, dropped and pasted.
import { gzipSync } from "node:zlib";

import { example, policy } from "../support/fixtures.js";
import { hostPage } from "./embedding.js";
import { downloaded, drop, expect, expectCode, expectFate, open, paste, start, test } from "./playground.js";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const STRANGERS = [
  ["\n", "it is empty"],
  [`<!DOCTYPE html><pre>${policy("{}")}</pre>`, "it is a web page"],
  ["version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "it is a Git LFS pointer"],
  ['{"model_type": "qwen3", "vocab_size": 151936}', "it is a model's config.json"],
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
