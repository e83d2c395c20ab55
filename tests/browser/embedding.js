// What the tests of the element, the manual and the shortcodes share.
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { root } from "../support/fixtures.js";
import { expect, test } from "./playground.js";

/** Once it is live. */
export async function embedAt(page, position) {
  const embed = page.locator("cpol-playground").nth(position);
  await embed.scrollIntoViewIfNeeded();
  await embed.locator(".frame [data-reason-code]").waitFor();
  return embed;
}

/** Opens a page of nothing but the element's script and `body`, perhaps under a Content-Security-Policy. */
export async function hostPage(page, body, policy) {
  const headers = { "content-type": "text/html; charset=utf-8", ...(policy && { "content-security-policy": policy }) };
  await page.route("**/host.html", (route) => route.fulfill({ headers, body: `<!doctype html><script type="module" src="/embed.js"></script>${body}` }));
  await page.goto("/host.html");
}

/** A new folder with `files`, and with dist/ at `place`. */
export function siteOf(place, files) {
  const folder = test.info().outputPath("site");
  cpSync(join(root, "dist"), join(folder, place), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** A tab that is served a built site at /team/site/, and the jQuery that Docsy takes from a CDN. */
export async function visit(context, { status, output, published }) {
  expect(status, output).toBe(0);
  const page = await context.newPage();
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    const path = pathname.startsWith("/jquery") ? join(root, "node_modules/jquery/dist/jquery.min.js") : join(published, decodeURI(pathname).replace("/team/site/", ""), pathname.endsWith("/") ? "index.html" : "");
    const isServed = /^\/(jquery|team\/site\/)/.test(pathname) && existsSync(path);
    return route.fulfill(isServed ? { path, headers: { "access-control-allow-origin": "*" } } : { status: 404 });
  });
  await page.addInitScript(() => document.addEventListener("cpol-result", ({ target, detail }) => (target.text = detail.text)));
  return page;
}
