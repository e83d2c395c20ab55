// The manual as Hugo builds it: as a site of its own, and as the copy beside the playground.
import { exampleNames, policy, read } from "../support/fixtures.js";
import { embedAt } from "./embedding.js";
import { expect, expectAccessible, expectCode, open, retype, test } from "./playground.js";

const SITES = [
  { what: "its own site", manual: "/manual/", playground: "/manual/cpol/" },
  { what: "a copy of dist/", manual: "/some/folder/manual/", playground: "/some/folder/" },
];

for (const { what, manual, playground } of SITES) {
  test(`in ${what}, every embed works, every link leads somewhere, and every named example is a link`, async ({ page, request }) => {
    const [pages, checked, named] = [[manual], new Set(), []];
    for (const path of pages) {
      expect((await page.goto(path)).status(), path).toBe(200);
      for (let at = 0; at < (await page.locator("cpol-playground").count()); at += 1) {
        await expect((await embedAt(page, at)).locator(".notice, .error")).toHaveCount(0);
      }
      expect(await page.locator("header > a").last().evaluate((link) => link.pathname), path).toBe(playground);
      named.push(...(await page.evaluate(examplesNamed, exampleNames)));
      const targets = await page.evaluate(() => [...document.querySelectorAll("a, img")].map((link) => link.href ?? link.src).filter((url) => url.startsWith(location.origin)));
      for (const { pathname } of targets.map((url) => new URL(url)).filter(({ pathname }) => !checked.has(pathname) && checked.add(pathname))) {
        if (pathname.endsWith("/") && pathname !== playground) pages.push(pathname);
        else expect((await request.get(pathname)).status(), pathname).toBe(200);
      }
    }
    expect(pages.length).toBeGreaterThan(10);
    expect(named.length).toBeGreaterThan(10);
    for (const [name, link] of named) expect(link, name).toContain(`${playground}#example=${name}`);
  });

  test(`in ${what}, an example's link opens it, and the playground has the way back`, async ({ page }) => {
    await page.goto(`${manual}guide/cachepolicy/`);
    await page.getByRole("link", { name: "block-size-mismatch" }).first().click();
    await expect(page.locator(".introduction")).toContainText("blocks of 32 tokens");
    await page.goto(await page.getByRole("link", { name: "Manual" }).evaluate((link) => link.href));
    await expect(page.getByRole("heading", { name: "The cpol manual" })).toBeVisible();
    expect(new URL(page.url()).pathname).toBe(manual);
  });

  test(`in ${what}, a message and the search both lead to a code`, async ({ page }) => {
    await page.goto(playground);
    await open(page, policy("{routingFloorScore: 1}"));
    await page.goto(await page.getByRole("link", { name: "needs-quotes" }).evaluate((link) => link.href));
    await expect(page.locator(":target")).toHaveText("needs-quotes");
    await page.goto(`${manual}architecture/`);
    await page.getByRole("searchbox").pressSequentially("zzzz");
    await expect(page.getByText("Nothing found.")).toBeVisible();
    await retype(page.getByRole("searchbox"), "untested-tt");
    await page.getByRole("link", { name: "Diagnostics: untested-ttl" }).click();
    await expect(page.locator(":target")).toBeInViewport();
  });
}

test("a playground that was built without the manual has no link to it", async ({ page }) => {
  const body = read("dist/index.html").replace('content="manual/"', 'content=""');
  await page.route((url) => url.pathname === "/", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("/");
  await expectCode(page, "PREFIX_MATCH");
  await expect(page.getByRole("link", { name: "Manual" })).toHaveCount(0);
});

/** Runs in the page: each example that its prose names, with the link around that name. */
function examplesNamed(names) {
  const [texts, found] = [document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), []];
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    // A command line or a sample is there to be copied, and a diagnostic's code may have an example's name.
    if (parentElement.closest("pre, code[id]") || (parentElement.matches("code") && data.includes(" "))) continue;
    found.push(...names.filter((name) => data.includes(name)).map((name) => [name, parentElement.closest("a")?.href ?? "no link"]));
  }
  return found;
}

test("on a phone the contents are at the top, and open at a tap", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await page.goto("/manual/guide/tuning/");
  await expect(page.getByText("Contents", { exact: true })).toBeInViewport();
  await expect(page.getByRole("heading", { level: 1 })).toBeInViewport();
  await page.getByText("Contents", { exact: true }).click();
  await expectAccessible(page);
  await page.getByRole("navigation").getByRole("link", { name: "Embedding" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Embedding");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("the samples read in the manual as they do in the file", async ({ page }) => {
  await page.goto("/manual/reference/embedding/");
  const samples = read("docs/reference/embedding.md").matchAll(/^(`{3,})\w+\n(.*?)\n\1$/gms);
  expect((await page.locator("pre").allTextContents()).map((text) => text.trimEnd())).toEqual([...samples].map((sample) => sample[2]));
});

test("every diagnostic code has an anchor", async ({ page }) => {
  const codes = read("core/syntax/src/diagnostic.rs").match(/^ +Code \{(.*?)\}/ms)[1].match(/(?<= = ")[a-z-]+/g);
  await page.goto("/manual/reference/diagnostics/");
  expect((await page.locator("td code[id]").allTextContents()).toSorted()).toEqual(codes.toSorted());
});

test("in a low window the contents scroll by themselves", async ({ page }) => {
  await page.setViewportSize({ width: 1200, height: 500 });
  await page.goto("/manual/guide/tuning/");
  await page.getByRole("navigation").getByRole("link", { name: "Architecture" }).scrollIntoViewIfNeeded();
  expect(await page.evaluate(() => scrollY)).toBe(0);
});
