// The element in the real Hugo build of the manual: under a sub-path, on a nested page, with a strict CSP.
import { example, read } from "../support/fixtures.js";
import { click, editLine, expect, expectAccessible, expectCode, expectFate, field, lane, test, verdict } from "./playground.js";

const GUIDE = "/manual/guide/cachepolicy/";
const HOSTILE_CSS = `html { font-size: 40px }
  body, body * { color: lime !important; font: italic 30px/3 serif !important; letter-spacing: 4px !important; text-transform: uppercase !important }
  button, input, svg, ul { display: none !important }`;

async function embedAt(page, position) {
  const embed = page.locator("cpol-playground").nth(position);
  await embed.scrollIntoViewIfNeeded();
  await verdict(embed).waitFor();
  return embed;
}

async function addEmbed(page, html) {
  await page.evaluate((markup) => document.querySelector("main").insertAdjacentHTML("afterbegin", markup), html);
  return page.locator("cpol-playground").first();
}

test("the documented CSP is enough, even for the editor with an error in it", async ({ page }) => {
  const headers = { "content-type": "text/html", "content-security-policy": read("docs/reference/embedding.md").match(/^default-src.*/m)[0] };
  const body = '<script type="module" src="/manual/cpol/embed.js"></script><cpol-playground example="four-fates"></cpol-playground>';
  await page.route("**/bare.html", (route) => route.fulfill({ headers, body }));
  await page.goto("/bare.html");
  await click(page, "Edit");
  await editLine(page, "routingFloorScore");
  await page.keyboard.type("\nnonsense: 1");
  await expect(page.locator(".cm-lintRange-error")).toHaveCSS("text-decoration-style", "wavy");
});

test("every embed in the manual works, and every link in it leads somewhere", async ({ page, request }) => {
  const [pages, checked] = [["/manual/"], new Set()];
  for (const path of pages) {
    expect((await page.goto(path)).status(), path).toBe(200);
    for (let at = 0; at < (await page.locator("cpol-playground").count()); at += 1) {
      await expect((await embedAt(page, at)).locator(".notice, .error")).toHaveCount(0);
    }
    const targets = await page.evaluate(() => [...document.querySelectorAll("a, img")].map((link) => link.href ?? link.src).filter((url) => url.startsWith(location.origin)));
    for (const { pathname } of targets.map((url) => new URL(url)).filter(({ pathname }) => !checked.has(pathname) && checked.add(pathname))) {
      if (pathname.endsWith("/") && !pathname.includes("/cpol/")) pages.push(pathname);
      else expect((await request.get(pathname)).status(), pathname).toBe(200);
    }
  }
  expect(pages.length).toBeGreaterThan(10);
});

test("embeds load when near, share one download, and are independent", async ({ page }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url().split("/").pop()));
  await page.goto(GUIDE);
  const first = await embedAt(page, 0);
  await expect(verdict(page.locator("cpol-playground").last())).toHaveCount(0);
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
  await expectGround("rgb(255, 255, 255)");
  await page.evaluate(() => document.body.setAttribute("data-bs-theme", "dark"));
  await expectGround("rgb(20, 23, 28)");
  await embed.evaluate((element) => element.setAttribute("theme", "light"));
  await expectGround("rgb(255, 255, 255)");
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
