// The answer to a click is in view, on a laptop and on a phone.
import { fleet } from "../support/fixtures.js";
import { click, expect, field, lane, open, retype, start, test, verdict } from "./playground.js";

const pod = (at) => `vllm-llama-3-70b-instruct-decode-7d9f8b6c54-${String(at).padStart(5, "x")}`;

/** Whether it is on screen with nothing over it. */
const isClear = (locator) =>
  locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });

for (const viewport of [{ width: 1280, height: 800 }, { width: 360, height: 740 }]) {
  test.describe(`at ${viewport.width} px`, () => {
    test.use({ viewport });
    const answer = (page) => (viewport.width < 900 ? page.locator(".echo") : verdict(page));

    test("the verdict, and what a click opens, are in view", async ({ page }) => {
      await start(page, "#example=quota-breaks-the-chain");
      await click(page, "Show the index");
      await expect(page.getByText("Next to go at the quota")).toBeInViewport();
      await click(page, "Pin as baseline");
      await expect(page.getByText("the same as the baseline")).toBeInViewport();
      await field(page, "Time after the lookup").press("End");
      await expect(page.locator(".time")).toContainText(await verdict(page).getAttribute("data-reason-code"));
      await field(page, "requireChain").check();
      expect(await isClear(answer(page))).toBe(true);
    });

    test("a notice covers no control, and clears itself", async ({ page, context }) => {
      await context.grantPermissions(["clipboard-write"]);
      await start(page);
      await click(page, "Copy manifest");
      await expect(page.locator(".notice")).toBeInViewport();
      for (const control of await page.locator("header button, .inputs input[type=checkbox]").all()) {
        await control.evaluate((element) => element.scrollIntoView({ block: "nearest" }));
        expect(await isClear(control)).toBe(true);
      }
      await expect(page.locator(".notice")).toHaveCount(0);
    });

    test("each of 64 long-named pods can be reached and told apart", async ({ page }, info) => {
      await start(page);
      await open(page, fleet(64, 512).replace(/id: r(\d+)/g, (_, at) => `id: ${pod(at)}`));
      await page.getByRole("button", { name: /more dropped/ }).click();
      await expect(page.locator("[data-replica]")).toHaveCount(64);
      await lane(page, pod(62)).click();
      await expect(page.locator(".detail")).toBeInViewport({ ratio: 0.9 });
      await expect(lane(page, pod(62)).locator(".name > :last-child")).toHaveText("-xxx62");
      expect(await isClear(lane(page, pod(62)).locator(".name > :last-child"))).toBe(true);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
      await page.screenshot({ path: info.outputPath("pods.png") });
      await retype(field(page, "Find a replica"), "x1");
      await expect(page.locator("[data-replica]")).toHaveCount(11);
      await page.keyboard.type("7");
      await expect(page.locator("[data-replica]")).toHaveCount(1);
    });
  });
}

test("the header stays on one line at 900 px, and leads to the manual", async ({ page }) => {
  await page.setViewportSize({ width: 900, height: 700 });
  await start(page);
  await retype(field(page, "minimumMatchedTokens"), "8");
  await page.getByRole("button", { name: "Drafts" }).waitFor();
  expect((await page.locator("header").boundingBox()).height).toBeLessThan(56);
  const manual = await page.request.get(await page.getByRole("link", { name: "Manual" }).evaluate((link) => link.href));
  expect(await manual.text()).toContain("Using the playground");
});
