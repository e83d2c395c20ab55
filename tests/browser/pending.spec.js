// Under `./dev serve` the page is up before its worker.
import { copyFileSync } from "node:fs";

import { bundlePage } from "../../scripts/bundle.mjs";
import { smallTrace } from "../support/fixtures.js";
import { expect, open, start, test } from "./playground.js";

test("a replay waits for a worker that is still being built", async ({ page, context }, info) => {
  copyFileSync("dist/cpol-page.js", info.outputPath("cpol-page.js"));
  await bundlePage(info.outputPath(), true);
  for (const name of ["page.js", "worker.js"]) await context.route(`**/${name}`, (route) => route.fulfill({ path: info.outputPath(name) }));
  let pending = ["worker", "manual"];
  await context.route("**/pending.json", (route) => route.fulfill({ json: pending }));
  await context.route("**/cpol-worker*", (route) => (pending.includes("worker") ? route.abort() : route.continue()));

  await start(page);
  await Promise.all([page.waitForEvent("worker"), open(page, smallTrace, "trace.jsonl")]);
  await expect(page.getByText("Still building: worker, manual")).toBeVisible();
  pending = ["worker"];
  await expect(page.getByText("Still building: worker.")).toBeVisible();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);

  pending = [];
  await expect(page.locator(".reuse")).toBeVisible();
  await expect(page.getByText("Still building")).toHaveCount(0);
});
