// Playwright drives only its own build of Firefox, so this speaks WebDriver to the installed one.
import { spawn } from "node:child_process";
import { once } from "node:events";

import { test as base, expect } from "@playwright/test";

const KEYS = { backspace: "\uE003", enter: "\uE007", end: "\uE010", home: "\uE011", delete: "\uE017" };
const FLOOR = 'input[aria-label="minimumMatchedTokens"]';

/** The few commands that these tests use. Each finds its element by a selector, and perhaps by its text, even in the first embed. */
function commands(send, baseURL) {
  const run = (script, ...args) => send("/execute/sync", { script: `return (${script})(...arguments)`, args });
  const search = (selector, words) => {
    const scope = document.querySelector("cpol-playground")?.shadowRoot ?? document;
    return [...scope.querySelectorAll(selector)].find((element) => element.textContent.includes(words));
  };
  const find = async (selector, words = "") => {
    let found;
    await expect.poll(async () => (found = await run(search, selector, words)), { message: `${selector} ${words}`, timeout: 40_000 }).toBeTruthy();
    return `/element/${Object.values(found)[0]}`;
  };
  const press = (value) => [{ type: "keyDown", value }, { type: "keyUp", value }, { type: "pause", duration: 30 }];
  return {
    find,
    visit: (path) => send("/url", { url: baseURL + path }),
    click: async (...what) => send(`${await find(...what)}/click`, {}),
    property: async (name, ...what) => send(`${await find(...what)}/property/${name}`, undefined, "GET"),
    type: (text) => send("/actions", { actions: [{ type: "key", id: "keyboard", actions: [...text].flatMap(press) }] }),
  };
}

const test = base.extend({
  firefox: async ({ baseURL }, use) => {
    const driver = spawn("geckodriver", ["--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
    const [greeting] = await once(driver.stdout, "data");
    driver.stdout.resume();
    let session = `http://${String(greeting).match(/127\.0\.0\.1:\d+/)[0]}/session`;
    const send = async (path, body, method = "POST") => {
      const { value } = await (await fetch(session + path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) })).json();
      if (value?.error) throw new Error(value.message);
      return value;
    };
    try {
      const capabilities = { alwaysMatch: { "moz:firefoxOptions": { args: ["-headless"] } } };
      session += `/${(await send("", { capabilities })).sessionId}`;
      await use(commands(send, baseURL));
    } finally {
      await fetch(session, { method: "DELETE" }).finally(() => driver.kill());
    }
  },
});

/** Key by key: changes the floor of 64 in its field, at either end. */
async function typeInAKnob({ click, find, property, type }) {
  await find('[data-replica="vllm-0"][data-dropped-at=""]');
  await click(FLOOR);
  await type(`${KEYS.end}00`);
  await find('[data-reason-code="AFFINITY_HINT"]');
  await type(`${KEYS.home}${KEYS.delete}1${KEYS.end}${KEYS.backspace}5`);
  await find('[data-reason-code="PREFIX_MATCH"]');
  expect(await property("value", FLOOR)).toBe("1405");
}

/** Key by key: adds a line to the policy. */
async function typeInTheEditor({ click, find, type }) {
  await click('[role="tab"]', "YAML");
  await click(".cm-line", "routingFloorScore");
  await type(`${KEYS.end}${KEYS.enter}minimumPrefixTokens: 9000`);
  await find('[data-replica="vllm-0"][data-dropped-at="minimumPrefixTokens"]');
  await find(".cm-line", "minimumMatchedTokens: 1405");
}

test("the page evaluates, takes typing and replays in Firefox", async ({ firefox }) => {
  await firefox.visit("/");
  await typeInAKnob(firefox);
  await typeInTheEditor(firefox);
  await firefox.click("button", "Replay");
  expect(await firefox.property("textContent", ".figure")).toMatch(/^[\d.]+% of prompt tokens/);
});

test("the embed evaluates and takes typing in Firefox, under the strict CSP", async ({ firefox }) => {
  await firefox.visit("/manual/");
  await typeInAKnob(firefox);
  await firefox.click("button", "Edit");
  await typeInTheEditor(firefox);
  await firefox.click("button", "Reset");
  await firefox.find('[data-replica="vllm-0"][data-dropped-at=""]');
  expect(await firefox.property("value", FLOOR)).toBe("64");
});
