// What the tests of the element, the manual and the shortcodes share.
import { verdict } from "./playground.js";

export async function embedAt(page, position) {
  const embed = page.locator("cpol-playground").nth(position);
  await embed.scrollIntoViewIfNeeded();
  await verdict(embed).waitFor();
  return embed;
}

/** Opens a page of nothing but the element's script and `body`, perhaps under a Content-Security-Policy. */
export async function hostPage(page, body, policy) {
  const headers = { "content-type": "text/html; charset=utf-8", ...(policy && { "content-security-policy": policy }) };
  await page.route("**/host.html", (route) => route.fulfill({ headers, body: `<!doctype html><script type="module" src="/embed.js"></script>${body}` }));
  await page.goto("/host.html");
}
