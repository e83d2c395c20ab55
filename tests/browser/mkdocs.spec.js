// The element in a site made as the manual says, with the real MkDocs Material.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

import { example, read } from "../support/fixtures.js";
import { embedAt, siteOf, visit } from "./embedding.js";
import { expect, expectCode, test, verdict } from "./playground.js";

const [, CONFIG, PAGE] = read("docs/reference/embedding.md").match(/^## MkDocs Material.*?^```yaml\n(.*?)^```.*?^````text\n(.*?)^````/ms);
const THEME = `
site_name: A site
theme:
  name: material
  font: false
  features: [navigation.instant]
  palette:
    - {scheme: default, toggle: {icon: material/brightness-7, name: Go dark}}
    - {scheme: slate, toggle: {icon: material/brightness-4, name: Go light}}
`;

test("under MkDocs Material: the manual's recipe, instant navigation and the dark switch", async ({ context, baseURL }) => {
  const fence = `\`\`\`yaml linenums="1"\n${example("lookups-time-out")}\`\`\``;
  const folder = siteOf("docs/cpol", {
    "mkdocs.yml": `site_url: ${baseURL}/team/site/${THEME}${CONFIG}  - pymdownx.highlight\n`,
    "docs/index.md": "# Home\n\n[To the recipe](recipe.md)",
    "docs/recipe.md": `# Recipe\n\n${PAGE}\n<cpol-playground>\n${fence}\n</cpol-playground>\n\nThe end.\n`,
  });
  const { status, stderr } = spawnSync("mkdocs", ["build"], { cwd: folder, encoding: "utf8" });
  const page = await visit(context, { status, output: stderr, published: join(folder, "site") });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto("/team/site/", { waitUntil: "networkidle" });
  await page.evaluate(() => (window.stayed = true));
  await page.getByRole("link", { name: "To the recipe" }).click();
  for (const [at, code] of ["PREFIX_MATCH", "AFFINITY_HINT", "TIMEOUT"].entries()) await expectCode(await embedAt(page, at), code);
  await expect(page.locator("article pre:visible")).toHaveCount(0);
  expect([faults, await page.evaluate(() => window.stayed)]).toEqual([[], true]);

  const embed = await embedAt(page, 0);
  for (const [choice, ground] of [["Go dark", "rgb(20, 23, 28)"], ["Go light", "rgb(255, 255, 255)"]]) {
    await page.getByTitle(choice).click();
    await expect(embed.locator(".cpol")).toHaveCSS("background-color", ground);
  }

  await page.route("**/embed.js", (route) => route.abort());
  await page.reload();
  await expect(verdict(page.locator("cpol-playground").first())).toBeVisible();
  await expect(page.locator("cpol-playground").nth(1).locator("pre")).toBeVisible();
});
