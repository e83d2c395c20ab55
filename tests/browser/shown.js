// What the page shows of a text and its viewpoint, as codes and numbers.
import { downloaded, verdict } from "./playground.js";

const attributes = (all, ...names) => all.evaluateAll((found, wanted) => found.map((one) => wanted.map((name) => one.getAttribute(name))), names);

export async function shownLookup(page) {
  await verdict(page).waitFor();
  return {
    reasonCode: await verdict(page).getAttribute("data-reason-code"),
    fates: await attributes(page.locator("[data-replica]"), "data-replica", "data-dropped-at"),
    comparedDurations: (await page.locator(".compare").allInnerTexts()).join().match(/\b\d+[hm]\b/g),
    tokenizer: (await attributes(page.locator("[data-tokenizer]"), "data-tokenizer")).flat(),
    sharedTokens: (await page.locator("main").innerText()).match(/\d+(?= tokens shared)/g),
  };
}

export async function shownReplay(page) {
  await page.locator(".replay .outcome:not(.stale)").waitFor({ timeout: 60_000 });
  const { requests, reusedTokens, tenants } = JSON.parse(await downloaded(page, "Download JSON")).summary;
  return { requests, reusedTokens, tenants: Object.keys(tenants ?? {}) };
}
