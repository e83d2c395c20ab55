// The shortcodes in a site made as the manual says, with the real Docsy, under a sub-path.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";

import { example, read, root } from "../support/fixtures.js";
import { embedAt, siteOf, visit } from "./embedding.js";
import { expect, expectCode, field, test } from "./playground.js";

const SAMPLE = read("docs/reference/embedding.md").match(/(?<=^```text\n)\{\{.*?(?=^```)/ms)[0];
const PACKAGES = join(root, "node_modules");
const DOCSY = `
theme = "@docsy/theme"
themesDir = "node_modules"
params.ui.showLightDarkModeMenu = true
languages.en.contentDir = "content/en"`;

const titled = (body) => `---\ntitle: A page\n---\n${body}\n`;
const plainPage = (body) => ({ "layouts/all.html": "{{ .Content }}", "content/page.md": titled(body) });
const marked = (mark) => `# ${mark}\n${example("four-fates")}`;
const bySource = (...sources) => titled(sources.map((src) => `{{< cpol src="${src}" knobs="" >}}`).join("\n\n"));

/** Builds a site of `files`, for the address /team/site/. */
function build(config, files, cpolFolder = "cpol") {
  const folder = siteOf(`static/${cpolFolder}`, { "hugo.toml": `baseURL = "/team/site/"\n${config}`, ...files });
  cpSync(join(root, "docs/site/layouts/shortcodes"), join(folder, "layouts/shortcodes"), { recursive: true });
  if (config === DOCSY) symlinkSync(PACKAGES, join(folder, "node_modules"));
  const env = { ...process.env, PATH: join(PACKAGES, ".bin") + delimiter + process.env.PATH };
  const { status, stdout, stderr } = spawnSync("hugo", ["--minify"], { cwd: folder, env, encoding: "utf8" });
  return { status, output: stdout + stderr, published: join(folder, "public") };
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
  ['cpol example="four-fates" knob="eviction"', 'no parameter "knob"'],
  ['cpol "four-fates"', 'no parameter "four-fates"'],
  ['cpol example="four-fates" theme="black"', "must be light, dark or auto"],
  ['cpol example="four-fates" picture="lost.html"', 'there is no file "lost.html"'],
  ['cpol src=""', "exactly one scenario"],
  ['cpol example="four-fates" text="a: 1"', "exactly one scenario"],
  ["cpol-inline >}}\n{{< /cpol-inline", "exactly one scenario"],
];
for (const [call, words] of MISTAKES) {
  test(`${JSON.stringify(call)} fails the build, with its place`, () => {
    const { status, output } = build("", plainPage(`{{< ${call} >}}`));
    expect(status).not.toBe(0);
    expect(output).toContain("page.md:4:1");
    expect(output).toContain(words);
  });
}

test("under cpolFolder an example has its picture, and an unknown one fails the build", () => {
  const withExample = (name) => build('params.cpolFolder = "tools/cpol/"', plainPage(`{{< cpol example="${name}" lookup="3" >}}`), "tools/cpol");
  expect(readFileSync(join(withExample("unknown-keys").published, "page/index.html"), "utf8")).toMatch(/data-reason-code="?UNKNOWN_TENANT/);
  expect(withExample("five-fates").output).toContain('there is no example "five-fates" in tools/cpol/');
});

test("with no script, a scenario is its own picture, or else its text and a link", async ({ context }) => {
  const calls = '{{< cpol src="a.yaml" >}}\n\n{{< cpol text=`# <b>` >}}\n\n{{< cpol src="a.yaml" picture="a.html" >}}';
  const page = await visit(context, build("", { ...plainPage(calls), "static/a.yaml": marked("a"), "static/a.html": read("dist/pictures/lookups-time-out.html") }));
  await page.route("**/embed.js", (route) => route.abort());
  await page.goto("/team/site/page/");
  expect(await page.locator("cpol-playground pre").allTextContents()).toEqual([marked("a"), "# <b>"]);
  await expect(page.getByRole("link", { name: "Open this scenario" }).first()).toHaveAttribute("href", "/team/site/a.yaml");
  await expectCode(page, "TIMEOUT");
});
