// rustfmt leaves macros and strings alone, so this holds those lines to its width too.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

const WIDTH = 100;

for (const folder of ["cli", "core", "npm", "tests", "web"]) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".rs") && !file.includes("target/"));
  for (const path of files.map((file) => join(folder, file))) {
    for (const [at, line] of readFileSync(path, "utf8").split("\n").entries()) {
      if ([...line].length <= WIDTH) continue;
      console.error(`${path}:${at + 1}: longer than ${WIDTH} columns`);
      process.exitCode = 1;
    }
  }
}
