// The build's reordering of functions, tried on the package's module. The browser tests run the site's.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { packForGzip } from "../../scripts/wasm/pack.mjs";
import { example, exampleNames, root } from "../support/fixtures.js";

test("a packed module is a smaller download, and gives the same results", async () => {
  const [plain, packed] = [join(root, "pkg"), mkdtempSync(join(tmpdir(), "cpol-packed-"))];
  after(() => rmSync(packed, { recursive: true }));
  cpSync(plain, packed, { recursive: true });
  packForGzip(join(packed, "cpol_wasm_bg.wasm"), join(packed, "cpol_wasm.js"));

  const size = (folder) => gzipSync(readFileSync(join(folder, "cpol_wasm_bg.wasm"))).length;
  assert.ok(size(packed) < size(plain));
  const results = async (folder) => {
    const { evaluate } = await import(pathToFileURL(join(folder, "node.js")));
    return exampleNames.map((name) => evaluate(example(name)));
  };
  assert.deepEqual(await results(packed), await results(plain));
});
