// The element in the real Hugo build of the manual: under a sub-path, on a nested page, with a strict CSP.
import { example, exampleNames, fleet, policy, read } from "../support/fixtures.js";
import { embedAt, hostPage } from "./embedding.js";
import { click, editLine, expect, expectAccessible, expectCode, expectFate, field, lane, tab, test, verdict } from "./playground.js";

const GUIDE = "/manual/guide/cachepolicy/";
const CSP = read("docs/reference/embedding.md").match(/^default-src.*/m)[0];
const FOUR_FATES = '<cpol-playground example="four-fates"></cpol-playground>';
const HOSTILE_CSS = `html { font-size: 40px }
  body, body * { color: lime !important; font: italic 30px/3 serif !important; letter-spacing: 4px !important; text-transform: uppercase !important }
  button, input, svg, ul { display: none !important }`;

async function addEmbed(page, html) {
  await page.evaluate((markup) => document.querySelector("main").insertAdjacentHTML("afterbegin", markup), html);
  return page.locator("cpol-playground").first();
}

test("the documented CSP is enough, even for the editor with an error in it", async ({ page }) => {
  await hostPage(page, FOUR_FATES, CSP);
  await click(page, "Edit");
  await editLine(page, "routingFloorScore");
  await page.keyboard.type("\nnonsense: 1");
  await expect(page.locator(".cm-lintRange-error")).toHaveCSS("text-decoration-style", "wavy");
});

test("embeds load when near, share one download, and are independent", async ({ page }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url().split("/").pop()));
  await page.goto(GUIDE);
  const first = await embedAt(page, 0);
  await expect(page.locator("cpol-playground").last().locator(".frame")).toHaveCount(0);
  const second = await embedAt(page, 1);
  const before = await verdict(second).textContent();
  await field(first, "minimumMatchedTokens").fill("3000");
  await expectCode(first, "AFFINITY_HINT");
  await expect(verdict(second)).toHaveText(before);
  await click(first, "Reset");
  await expectCode(first, "PREFIX_MATCH");
  expect(fetched.filter((file) => /wasm|editor|worker/.test(file))).toEqual(["cpol-element_bg.wasm"]);
});

test("it ignores hostile CSS and fits 340 px", async ({ page }) => {
  await page.route("**/manual.css", (route) => route.fulfill({ contentType: "text/css", body: `${HOSTILE_CSS} cpol-playground { width: 340px }` }));
  await page.goto(GUIDE);
  const embed = await embedAt(page, 0);
  await click(embed, "Edit");
  await expect(lane(embed, "vllm-0")).toBeVisible();
  await expect(verdict(embed)).toHaveCSS("font-size", "14px");
  await expect(verdict(embed)).toHaveCSS("color", "rgb(26, 31, 39)");
  await expect(verdict(embed)).toHaveCSS("text-transform", "none");
  expect(await embed.evaluate((element) => element.scrollWidth)).toBe(340);
});

test("editing works under the CSP and leaves the host's URL, storage, focus and keys alone", async ({ page }) => {
  await page.goto(`${GUIDE}#the-three-filters`);
  await page.evaluate(() => {
    window.heard = { keys: [], results: [] };
    document.addEventListener("keydown", ({ key }) => window.heard.keys.push(key));
    document.addEventListener("cpol-result", ({ detail }) => window.heard.results.push(detail.text));
  });
  const embed = await embedAt(page, 0);
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe("BODY");
  await click(embed, "Edit");
  await field(embed, "age of hold 1 of vllm-2").pressSequentially("x");
  await page.keyboard.press("Control+z");
  await field(embed, "hashScheme of vllm-3").fill("vllm");
  await expectFate(embed, "vllm-3", "");
  await editLine(embed, "routingFloorScore");
  await page.keyboard.type("\nminimumPrefixTokens: 9000");
  await expectFate(embed, "vllm-0", "minimumPrefixTokens");
  await expect(embed.locator(".cm-scroller")).toHaveCSS("display", "flex");
  const { keys, results, stored } = await page.evaluate(() => ({ ...window.heard, stored: localStorage.length + sessionStorage.length }));
  expect([keys, stored, new URL(page.url()).hash]).toEqual([[], 0, "#the-three-filters"]);
  expect(results.at(-1)).toContain("minimumPrefixTokens: 9000");

  const [playground] = await Promise.all([page.waitForEvent("popup"), embed.getByRole("link", { name: "Open in the playground" }).click()]);
  await expectFate(playground, "vllm-0", "minimumPrefixTokens");
});

test("it follows the host's theme unless it has its own", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(GUIDE);
  const embed = await embedAt(page, 0);
  const expectGround = (colour) => expect(embed.locator(".cpol")).toHaveCSS("background-color", colour);
  await expectGround("rgb(20, 23, 28)");
  await expectAccessible(page);
  await page.evaluate(() => document.documentElement.removeAttribute("data-theme"));
  await page.emulateMedia({ colorScheme: "light" });
  await expectGround("rgb(255, 255, 255)");
  await page.evaluate(() => (document.body.style.background = "navy"));
  await expectGround("rgb(20, 23, 28)");
  await page.evaluate(() => (document.body.style.background = "ivory"));
  await expectGround("rgb(255, 255, 255)");
  await page.evaluate(() => document.body.setAttribute("data-bs-theme", "dark"));
  await expectGround("rgb(20, 23, 28)");
  await embed.evaluate((element) => element.setAttribute("theme", "black"));
  await expect(embed.getByRole("alert")).toContainText("must be light, dark or auto");
  await embed.evaluate((element) => element.setAttribute("theme", "light"));
  await expectGround("rgb(255, 255, 255)");
  await expect(embed.getByRole("alert")).toHaveCount(0);
});

test("src, inline YAML, lookup and knobs; a failed src; removal", async ({ page }) => {
  await page.route(`**${GUIDE}mine.yaml`, (route) => route.fulfill({ body: example("unknown-keys") }));
  await page.goto(GUIDE);
  const fromFile = await addEmbed(page, '<cpol-playground src="mine.yaml" lookup="3" knobs="eviction strategy.requireChain"></cpol-playground>');
  await expectCode(fromFile, "UNKNOWN_TENANT");
  await expect(fromFile.locator(".knob-name")).toHaveText(["eviction", "requireChain"]);
  await fromFile.evaluate((element) => element.setAttribute("src", "missing.yaml"));
  await expect(fromFile.getByRole("alert")).toContainText(`${GUIDE}missing.yaml: the server answered 404`);

  const indented = example("lookups-time-out").replace(/^/gm, "    ");
  const inline = await addEmbed(page, `<cpol-playground><script type="text/yaml">\n${indented}</script></cpol-playground>`);
  await expectCode(inline, "TIMEOUT");
  const leftOver = await inline.evaluate(async (element) => {
    element.remove();
    await new Promise((resolve) => setTimeout(resolve));
    return element.shadowRoot.querySelectorAll("[data-replica]").length;
  });
  expect(leftOver).toBe(0);
});

test("moving an embed keeps the reader's edits and the open editor", async ({ page }) => {
  await hostPage(page, `${FOUR_FATES}<aside></aside>`);
  const embed = await embedAt(page, 0);
  await field(embed, "minimumMatchedTokens").pressSequentially("30");
  await click(embed, "Edit");
  await editLine(embed, "routingFloorScore");
  await page.keyboard.type(" # mine");
  await embed.evaluate((element) => {
    document.querySelector("aside").append(element);
    element.setAttribute("example", "four-fates");
  });
  await editLine(embed, "# mine");
  await page.keyboard.type(" still");
  await expect(embed.locator(".cm-content")).toContainText("# mine still");
  await expect(field(embed, "minimumMatchedTokens")).toHaveValue("3064");
  await expectCode(embed, "AFFINITY_HINT");
});

test("an embed that is taken out is freed, and has the reader's text when it is put back", async ({ page }) => {
  await hostPage(page, FOUR_FATES);
  const embed = await embedAt(page, 0);
  await field(embed, "minimumMatchedTokens").pressSequentially("30");
  await expectCode(embed, "AFFINITY_HINT");
  const lanesWhileOut = await embed.evaluate(async (element) => {
    element.remove();
    await new Promise((resolve) => setTimeout(resolve, 50));
    const { length } = element.shadowRoot.querySelectorAll("[data-replica]");
    document.body.append(element);
    return length;
  });
  expect(lanesWhileOut).toBe(0);
  await expect(field(embed, "minimumMatchedTokens")).toHaveValue("3064");
  await click(embed, "Reset");
  await expectCode(embed, "PREFIX_MATCH");
});

test("a strip under each slider shows where the verdict flips, and leads there", async ({ page }) => {
  await hostPage(page, '<cpol-playground example="four-fates" knobs="minimumMatchedTokens"></cpol-playground>', CSP);
  const embed = await embedAt(page, 0);
  await expect(embed.locator(".bands .hit")).toBeVisible();
  await expect(embed.locator(".bands .guess")).toBeVisible();
  await expect(embed.locator(".flips li")).toHaveText("from 2097 AFFINITY_HINT");
  await click(embed, "from 2097");
  await expectCode(embed, "AFFINITY_HINT");
  await expect(field(embed, "minimumMatchedTokens")).toHaveValue("2097");
});

test("each lookup has a label of its own, and the link opens the one that is shown", async ({ page }) => {
  await hostPage(page, '<cpol-playground example="unknown-keys"></cpol-playground>');
  const embed = await embedAt(page, 0);
  const labels = (await field(embed, "Lookup").locator("option").allTextContents()).map((text) => text.match(/^Lookup \d of \d: (.+)/)[1]);
  expect(new Set(labels).size).toBe(example("unknown-keys").match(/- lookup:/g).length);
  await field(embed, "Lookup").selectOption("3");
  await expectCode(embed, "UNKNOWN_TENANT");
  const link = embed.getByRole("link", { name: "Open in the playground" });
  await expect(link).toHaveAttribute("href", /#v1=[\w-]+&lookup=3$/);
  await page.goto(await link.getAttribute("href"));
  await expectCode(page, "UNKNOWN_TENANT");
});

test("a click on the link in the instant of an edit opens the edited text", async ({ page }) => {
  await hostPage(page, FOUR_FATES);
  const embed = await embedAt(page, 0);
  const editAndClick = field(embed, "minimumMatchedTokens").evaluate(async (input) => {
    input.value = "3000";
    input.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    await new Promise((resolve) => document.addEventListener("cpol-result", resolve));
    input.getRootNode().querySelector("a").click();
  });
  const [playground] = await Promise.all([page.waitForEvent("popup"), editAndClick]);
  await expectCode(playground, "AFFINITY_HINT");
});

test("a lookup that the scenario lacks is complained of", async ({ page }) => {
  const values = ["2", "0", "first", ""];
  await hostPage(page, [...values, "1"].map((lookup) => `<cpol-playground example="four-fates" knobs="" lookup="${lookup}"></cpol-playground>`).join(""));
  for (const at of values.keys()) await expect((await embedAt(page, at)).getByRole("alert")).toHaveText(/^lookup is .*, but this scenario has 1 lookup, counted from 1/);
  await expect((await embedAt(page, values.length)).getByRole("alert")).toHaveCount(0);
});

test("a bare policy borrows a scenario, and the manual's listener hears each edit once", async ({ page }) => {
  const heard = [];
  page.on("console", (message) => message.type() === "log" && heard.push(message.text()));
  await page.addInitScript(read("docs/reference/embedding.md").match(/^document\.addEventListener.*?^\}\);/ms)[0]);
  await hostPage(page, `<cpol-playground><script type="text/yaml">${policy("{minimumMatchedTokens: 64}", "team-a")}</script></cpol-playground>`);
  const embed = await embedAt(page, 0);
  await expect(embed.locator(".remark")).toContainText("moved to the namespace team-a");
  await field(embed, "minimumMatchedTokens").pressSequentially("30");
  await expect(embed.locator(".flips li").first()).toBeVisible();
  await lane(embed, "vllm-0").click();
  await click(embed, "Edit");
  expect(heard).toEqual(["PREFIX_MATCH", "PREFIX_MATCH", "AFFINITY_HINT"]);

  await field(embed, "hashScheme of vllm-3").fill("vllm");
  await expectFate(embed, "vllm-3", "minimumMatchedTokens");
  await tab(embed, "YAML");
  await expect(embed.locator(".cm-line", { hasText: "- {id: vllm-3" })).toContainText("hashScheme: vllm");
});

for (const width of [1000, 700, 500, 340]) {
  test(`at ${width} px loading moves nothing, and every example fits`, async ({ page }) => {
    const knobs = ["", ' knobs=""', ' knobs="eviction"', ' knobs="minimumMatchedTokens evictionTTL"'];
    const examples = exampleNames.map((name, at) => `<cpol-playground example="${name}"${knobs[at % knobs.length]}></cpol-playground>`);
    const tall = `<cpol-playground><script type="text/yaml">${fleet(12, 512)}</script></cpol-playground>`;
    let letLoad;
    const mayLoad = new Promise((resolve) => (letLoad = resolve));
    await page.route("**/*.wasm", (route) => mayLoad.then(() => route.continue()));
    await page.setViewportSize({ width: width + 16, height: 38_000 });
    await hostPage(page, tall + examples.join(""), CSP);
    const embeds = page.locator("cpol-playground");
    const heights = () => embeds.evaluateAll((all) => all.map((element) => element.offsetHeight));
    const before = await heights();
    letLoad();
    await expect(verdict(page)).toHaveCount(before.length);
    expect(await heights()).toEqual(before);
    expect(await embeds.evaluateAll((all) => all.flatMap(({ shadowRoot }) => [...shadowRoot.querySelectorAll(".embed, .outcome")]).filter((box) => box.scrollWidth > box.clientWidth).length)).toBe(0);

    await lane(embeds.first(), "r0").click();
    await expect.poll(async () => (await heights())[0]).toBeGreaterThan(before[0]);
    await expect(embeds.first().locator(".fallback")).toBeInViewport({ ratio: 1 });
  });
}

test("an empty src or example is named, and nothing is fetched for it", async ({ page }) => {
  await hostPage(page, '<cpol-playground src=""></cpol-playground><cpol-playground example=" "></cpol-playground><cpol-playground></cpol-playground>');
  await expect(page.getByRole("alert")).toHaveText([/^The src of .* is empty/, /^The example of .* is empty/, /^Give .* a src, an example/]);
});

const BLOCKED = [
  ["WebAssembly", CSP.replace(" 'wasm-unsafe-eval'", ""), "Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src"],
  ["downloads", CSP.replace("connect-src 'self'", "connect-src 'none'"), "Content-Security-Policy must allow its address in connect-src"],
];
for (const [what, csp, words] of BLOCKED) {
  // In a tab of its own, since the usual one fails a test at any violation.
  test(`a CSP that blocks ${what} is blamed`, async ({ context }) => {
    const page = await context.newPage();
    await hostPage(page, FOUR_FATES, csp);
    await expect(page.getByRole("alert")).toContainText(words);
  });
}

const BROKEN = [
  ["missing wasm", "*.wasm", (route) => route.fulfill({ status: 404, body: "" })],
  ["damaged wasm", "*.wasm", (route) => route.fulfill({ contentType: "application/wasm", body: "<html>" })],
  ["a lost script", "embed-engine.js", (route) => route.abort()],
  ["a lost scenario", "*.yaml", (route) => route.abort()],
];
for (const [what, file, answer] of BROKEN) {
  test(`${what} is not blamed on a CSP that blocks something else`, async ({ context }) => {
    const page = await context.newPage();
    await page.route(`**/${file}`, answer);
    await hostPage(page, `<img src="/icon.svg" alt="">${FOUR_FATES}`, CSP);
    await expect(page.getByRole("alert")).toContainText(/could not (be )?load/i);
    await expect(page.getByRole("alert")).not.toContainText("Security");
  });
}

test("the npm package runs in a browser after init(), with or without a bundler", async ({ page }) => {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({ entryPoints: ["./pkg"], bundle: true, format: "esm", write: false });
  await page.route("**/bundle.js", (route) => route.fulfill({ contentType: "text/javascript", body: outputFiles[0].text }));
  await page.goto("/icon.svg");
  for (const [script, wasm] of [["/pkg/index.js", undefined], ["/bundle.js", "/pkg/cpol_wasm_bg.wasm"]]) {
    const run = async ([url, from, text]) => {
      const { init, evaluate } = await import(url);
      await init(from);
      return evaluate(text).lookups[0].response.reasonCode;
    };
    expect(await page.evaluate(run, [script, wasm, example("four-fates")])).toBe("PREFIX_MATCH");
  }
});
