// Playwright drives only its own build of Firefox, so this speaks WebDriver to the installed one.
import { spawn } from "node:child_process";
import { once } from "node:events";

import { expect, test } from "@playwright/test";

test("the page evaluates, edits and replays in Firefox", async ({ baseURL }) => {
  const driver = spawn("geckodriver", ["--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const [greeting] = await once(driver.stdout, "data");
  driver.stdout.resume();
  let session = `http://${String(greeting).match(/127\.0\.0\.1:\d+/)[0]}/session`;
  const send = async (path, body, method = "POST") => {
    const { value } = await (await fetch(session + path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(value.message);
    return value;
  };
  const find = async (xpath) => Object.values(await send("/element", { using: "xpath", value: xpath }))[0];
  try {
    const capabilities = { alwaysMatch: { timeouts: { implicit: 40_000 }, "moz:firefoxOptions": { args: ["-headless"] } } };
    session += `/${(await send("", { capabilities })).sessionId}`;
    await send("/url", { url: baseURL });
    await find('//*[@data-replica="vllm-0" and @data-dropped-at=""]');
    await send(`/element/${await find('//input[@aria-label="minimumMatchedTokens"]')}/value`, { text: "00" });
    await find('//*[@data-reason-code="AFFINITY_HINT"]');
    await send(`/element/${await find('//button[text()="Replay"]')}/click`, {});
    expect(await send(`/element/${await find('//*[@class="figure"]')}/text`, undefined, "GET")).toMatch(/^[\d.]+% of prompt tokens/);
  } finally {
    await fetch(session, { method: "DELETE" }).finally(() => driver.kill());
  }
});
