// The lanes before any script: pictures, and the element that takes their place.
import { execFileSync } from "node:child_process";

import { CPOL, example, exampleNames, read } from "../support/fixtures.js";
import { embedAt, hostPage } from "./embedding.js";
import { click, editLine, expect, expectAccessible, expectCode, expectFate, lane, test, verdict } from "./playground.js";

const GUIDE = "/manual/guide/cachepolicy/";
const CSP = read("docs/reference/embedding.md").match(/^default-src.*/m)[0];
const FIELDS = JSON.parse(execFileSync(CPOL, ["eval", "--json", "scenarios/four-fates.yaml"])).policies[0].values.map(({ field }) => field);
const picture = (name) => read(`dist/pictures/${name}.html`);
const pictured = (name, attributes = "") => `<cpol-playground example="${name}" ${attributes}>${picture(name)}</cpol-playground>`;

/** Holds back the wasm, until what it returns is called. */
async function holdWasm(page) {
  let letLoad;
  const mayLoad = new Promise((resolve) => (letLoad = resolve));
  await page.route("**/*.wasm", (route) => mayLoad.then(() => route.continue()));
  return letLoad;
}

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("every embed of the guides shows its lanes", async ({ page }) => {
    for (const path of ["/manual/guide/prompts/", GUIDE]) {
      await page.goto(path);
      const embeds = await page.locator("cpol-playground").all();
      expect(embeds.length).toBeGreaterThan(2);
      for (const embed of embeds) await expect(verdict(embed)).toBeVisible();
    }
    await expectFate(page.locator("cpol-playground").first(), "vllm-2", "freshness");
    await expect(page.locator(".lane").first()).toHaveCSS("display", "grid");
    await expect(page.locator('[example="hottest-prefix-expires"] select')).toHaveValue("2");
  });
});

test("a picture neither takes its host's styles nor changes them", async ({ page }) => {
  const host = "<style>#all ul li { margin: 40px; list-style: disc } #all p, .code { font: 30px serif; color: lime }</style>";
  await page.setContent(`<!doctype html><html lang="en"><title>A report</title>${host}<main id="all"><h1>Lanes</h1>${picture("four-fates")}<button>Mine</button></main>`);
  await expect(page.locator(".chip").first()).toHaveCSS("margin-top", "0px");
  await expect(verdict(page).locator("p").last()).toHaveCSS("color", "rgb(26, 31, 39)");
  await expect(page.getByRole("button", { name: "Mine" })).toHaveCSS("border-radius", "0px");
  await expectAccessible(page);
});

for (const width of [1000, 760, 500, 340]) {
  test(`at ${width} px the live element takes each picture's place to the pixel`, async ({ page }) => {
    const knobs = ["", 'knobs=""', ...FIELDS.map((name) => `knobs="${name}"`), 'knobs="eviction evictionTTL"'];
    const letLoad = await holdWasm(page);
    await page.setViewportSize({ width: width + 16, height: 30_000 });
    await hostPage(page, exampleNames.map((name, at) => pictured(name, knobs[at % knobs.length])).join(""));
    const places = () => page.locator("cpol-playground").evaluateAll((all) => all.map((embed) => {
      const parts = [embed, embed.shadowRoot].flatMap((tree) => [...tree.querySelectorAll(".verdict, .lane, .stage-row")]);
      return [embed, ...parts].map((part) => ["x", "y", "width", "height"].map((side) => Math.round(part.getBoundingClientRect()[side])).join()).join(" ");
    }));
    const before = await places();
    letLoad();
    await expect(page.getByRole("button", { name: "Reset", exact: true })).toHaveCount(exampleNames.length);
    expect(await places()).toEqual(before);
  });
}

// In a tab of its own, since the usual one fails a test at any violation.
test("under the documented CSP a picture can be read, and the element works", async ({ context }) => {
  const page = await context.newPage();
  const letLoad = await holdWasm(page);
  await hostPage(page, pictured("four-fates"), CSP);
  await expect(lane(page, "vllm-1")).toHaveText(/^vllm-1 dropped at minimumMatchedTokens: \w/, { useInnerText: true });
  letLoad();
  await page.getByRole("button", { name: /^vllm-1/ }).click();
  await expect(page.getByRole("button", { name: "Apply" })).toBeVisible();
});

test("on paper every embed is whole, light and marked, whether it is live or not", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(GUIDE);
  await embedAt(page, 0);
  await page.emulateMedia({ media: "print" });
  for (const embed of await page.locator("cpol-playground").all()) {
    await expect(embed.locator(".fallback")).toBeVisible();
    await expect(embed).toHaveCSS("break-inside", "avoid");
    await expect(embed.locator(".cpol").last()).toHaveCSS("background-color", "rgb(255, 255, 255)");
    await expect(verdict(embed)).toHaveCSS("print-color-adjust", "exact");
    await expect(embed.locator(".outcome")).toHaveCSS("overflow-y", "visible");
    await expect(embed.getByText("Loading")).toBeHidden();
  }
});

for (const file of ["*.wasm", "embed-engine.js", "*.yaml"]) {
  test(`a failed download of ${file} leaves the picture, spoils no later embed, and can be tried again`, async ({ page }) => {
    await page.route(`**/${file}`, (route) => route.abort(), { times: 1 });
    await hostPage(page, `${pictured("four-fates")}<div style="height: 3000px"></div>${pictured("lookups-time-out")}`);
    const first = page.locator("cpol-playground").first();
    await expect(first.getByRole("alert")).toContainText(/could not (be )?load/i);
    await expect(lane(first, "vllm-0")).toBeVisible();
    await embedAt(page, 1);
    await click(first, "Try again");
    await expectCode(await embedAt(page, 0), "PREFIX_MATCH");
  });
}

test("a failed second download leaves the reader's text", async ({ page }) => {
  await page.route("**/cpol-requests_bg.wasm", (route) => route.abort(), { times: 1 });
  await hostPage(page, pictured("four-fates"));
  await click(page, "Edit");
  await editLine(page, "routingFloorScore");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(`# mine\n${example("date-in-system-prompt")}`);
  await expect(page.locator("pre")).toContainText("# mine");
  await click(page, "Try again");
  await expect(page.locator("[data-cause]")).toBeVisible();
});

test("inline requests have their room from the start", async ({ page }) => {
  const letLoad = await holdWasm(page);
  await hostPage(page, `<cpol-playground src="scenarios/reordered-tools.yaml"><pre>${example("reordered-tools")}</pre></cpol-playground>`);
  const { height } = await page.locator("cpol-playground").boundingBox();
  letLoad();
  await page.locator("[data-cause]").waitFor();
  expect((await page.locator("cpol-playground").boundingBox()).height).toBe(height);
});
