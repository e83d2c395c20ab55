// The shortcodes in a site made as the manual says, with the real Docsy, under a sub-path.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

import { example, read, root } from "../support/fixtures.js";
import { embedAt } from "./embedding.js";
import { expect, expectCode, field, test } from "./playground.js";

const SAMPLE = read("docs/reference/embedding.md").match(/(?<=^```text\n)\{\{.*?(?=^```)/ms)[0];
const PACKAGES = join(root, "node_modules");
const DOCSY = `
theme = "@docsy/theme"
themesDir = "node_modules"
params.ui.showLightDarkModeMenu = true
languages.en.contentDir = "content/en"`;

const titled = (body) => `---\ntitle: A page\n---\n${body}\n`;
const marked = (mark) => `# ${mark}\n${example("four-fates")}`;
const bySource = (...sources) => titled(sources.map((src) => `{{< cpol src="${src}" knobs="" >}}`).join("\n\n"));

/** Builds a site of `files`, for the address /team/site/. */
function build(config, files) {
  const folder = test.info().outputPath("site");
  cpSync(join(root, "dist"), join(folder, "static/cpol"), { recursive: true });
  cpSync(join(root, "docs/site/layouts/shortcodes"), join(folder, "layouts/shortcodes"), { recursive: true });
  symlinkSync(PACKAGES, join(folder, "node_modules"));
  for (const [path, text] of Object.entries({ "hugo.toml": `baseURL = "/team/site/"\n${config}`, ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const env = { ...process.env, PATH: join(PACKAGES, ".bin") + delimiter + process.env.PATH };
  const { status, stdout, stderr } = spawnSync("hugo", ["--minify"], { cwd: folder, env, encoding: "utf8" });
  return { status, output: stdout + stderr, published: join(folder, "public") };
}

/** Docsy takes jQuery from a CDN, so this answers for that too, in a tab that may ask. */
async function visit(context, { status, output, published }) {
  expect(status, output).toBe(0);
  const page = await context.newPage();
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    const path = pathname.startsWith("/jquery") ? join(PACKAGES, "jquery/dist/jquery.min.js") : join(published, decodeURI(pathname).replace("/team/site/", ""), pathname.endsWith("/") ? "index.html" : "");
    const isServed = /^\/(jquery|team\/site\/)/.test(pathname) && existsSync(path);
    return route.fulfill(isServed ? { path, headers: { "access-control-allow-origin": "*" } } : { status: 404 });
  });
  await page.addInitScript(() => document.addEventListener("cpol-result", ({ target, detail }) => (target.text = detail.text)));
  return page;
}

async function textsAt(page, path) {
  await page.goto(`/team/site/${path}`);
  const texts = [];
  for (let at = 0; at < (await page.locator("cpol-playground").count()); at += 1) {
    texts.push(await (await embedAt(page, at)).evaluate((element) => element.text));
  }
  return texts;
}

test("under Docsy: the manual's sample, each place for a file, inline text and the dark switch", async ({ context }) => {
  const awkward = marked('</script><script>window.ran = true</script> <!-- &amp; "é" *a* `b` {{ .Title }}');
  const site = build(DOCSY, {
    "content/en/docs/_index.md": titled(""),
    "content/en/docs/sample.md": titled(SAMPLE),
    "content/en/docs/floors.yaml": example("floor-is-not-a-margin"),
    "content/en/docs/loose/Plain.md": bySource("Near By.yaml", "../bundle/own.yaml", "files/static.yaml", "/files/static.yaml", "/team/site/files/static.yaml", "asset.yaml"),
    "content/en/docs/loose/Near By.yaml": marked("beside"),
    "content/en/docs/bundle/index.md": bySource("own.yaml"),
    "content/en/docs/bundle/own.yaml": marked("bundle"),
    "content/en/docs/inline.md": titled(`{{< cpol-inline >}}\n${awkward}{{< /cpol-inline >}}\n\n{{< cpol text=\`\n${marked("<b>")}\` >}}`),
    "static/own.yaml": marked("not the nearest"),
    "static/files/static.yaml": marked("static"),
    "assets/asset.yaml": marked("asset"),
  });
  const page = await visit(context, site);
  expect(await textsAt(page, "docs/loose/plain/")).toEqual(["beside", "bundle", "static", "static", "static", "asset"].map(marked));
  expect(await textsAt(page, "docs/bundle/")).toEqual([marked("bundle")]);
  expect(await textsAt(page, "docs/inline/")).toEqual([awkward, marked("<b>")]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(await textsAt(page, "docs/sample/")).toEqual([example("four-fates"), example("floor-is-not-a-margin"), SAMPLE.match(/^apiVersion.*(?=^\{\{)/ms)[0]]);
  await expect(page.locator("cpol-playground").locator(".notice, .error")).toHaveCount(0);

  const embed = await embedAt(page, 0);
  await field(embed, "minimumMatchedTokens").pressSequentially("30");
  await expectCode(embed, "AFFINITY_HINT");
  for (const [choice, ground] of [["Dark", "rgb(20, 23, 28)"], ["Light", "rgb(255, 255, 255)"]]) {
    await page.locator("#bd-theme").click();
    await page.getByRole("button", { name: choice, exact: true }).click();
    await expect(embed.locator(".cpol")).toHaveCSS("background-color", ground);
  }
  await expectCode(embed, "AFFINITY_HINT");
});

const MISTAKES = [
  ['cpol src="missing.yaml"', 'there is no file "missing.yaml"'],
  ['cpol src="cpol/scenarios"', 'there is no file "cpol/scenarios"'],
  ['cpol example="five-fates"', 'there is no example "five-fates"'],
  ['cpol src=""', "exactly one scenario"],
  ['cpol example="four-fates" text="a: 1"', "exactly one scenario"],
  ["cpol-inline >}}\n{{< /cpol-inline", "exactly one scenario"],
];
for (const [call, words] of MISTAKES) {
  test(`${JSON.stringify(call)} fails the build, with its place`, () => {
    const { status, output } = build("", { "layouts/all.html": "{{ .Content }}", "content/page.md": titled(`{{< ${call} >}}`) });
    expect(status).not.toBe(0);
    expect(output).toContain("page.md:4:1");
    expect(output).toContain(words);
  });
}
