// The fixture that every browser test uses. It fails a test if the page throws, complains or leaves its host.
import { readFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

export { expect };

export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    // Tests break downloads and tokenizers on purpose, and those are rightly logged.
    page.on("console", (message) => /error|warning/.test(message.type()) && !/^Failed to load resource|^panicked at \S+\/tokenizers-/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => !request.url().replace("blob:", "").startsWith(baseURL) && faults.push(request.url()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const verdict = (scope) => scope.locator("[data-reason-code]");
export const lane = (scope, id) => scope.locator(`[data-replica="${id}"]`);
export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const click = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const tab = (scope, name) => scope.getByRole("tab", { name }).click();
export const expectCode = (scope, code) => expect(verdict(scope)).toHaveAttribute("data-reason-code", code);
export const expectFate = (scope, id, stage) => expect(lane(scope, id)).toHaveAttribute("data-dropped-at", stage);

export async function start(page, fragment = "") {
  await page.goto(`/${fragment}`);
  await page.getByRole("navigation").waitFor();
}

export const open = (page, content, name = "input.yaml") =>
  page.locator("input[type=file][data-open]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

/** Replaces what a field holds, one key at a time. */
export async function retype(input, words) {
  await input.click();
  await input.press("Control+a");
  await input.press("Backspace");
  await input.pressSequentially(words);
}

export const paste = (target, text) =>
  target.evaluate((element, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);

/** Each file is a name and its content. */
export async function drop(page, ...files) {
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of all) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files.map(([name, content]) => [name, [...Buffer.from(content)]]));
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

export async function downloaded(page, button = "Download") {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, button)]);
  return readFileSync(await download.path(), "utf8");
}

/** Puts the cursor at the end of the editor's first line that holds `words`. */
export async function editLine(scope, words) {
  await tab(scope, "YAML");
  await scope.locator(".cm-line", { hasText: words }).first().click();
  await scope.locator(".cm-content").press("End");
}

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}
