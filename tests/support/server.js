// Serves the built files on the loopback address, as a static host would.
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

import { root } from "./fixtures.js";

/** The policy that docs/reference/embedding.md gives, with what the manual's own pages need. */
const STRICT_CSP = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; style-src 'self'; img-src 'self'";

const FOLDERS = { "/manual/": "site", "/pkg/": "pkg", "/some/folder/": "dist", "/": "dist" };
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

export function serve(port) {
  const server = createServer((request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname));
    const [prefix, folder] = Object.entries(FOLDERS).find(([start]) => path.startsWith(start));
    const file = join(root, folder, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
    if (!existsSync(file) || !statSync(file).isFile()) return response.writeHead(404).end();
    const isManualPage = folder === "site" && !path.startsWith("/manual/cpol/");
    response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain", ...(isManualPage && { "content-security-policy": STRICT_CSP }) });
    createReadStream(file).pipe(response);
  });
  return new Promise((resolve) => server.listen(port, "127.0.0.1", () => resolve({ server, url: `http://127.0.0.1:${server.address().port}` })));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await serve(Number(process.argv[2]));
