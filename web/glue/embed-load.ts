// Fetches an embed's wasm and its scenario, and says what is to blame if that fails.

type Engine = typeof import("./embed-engine.js");
type RequestsEngine = typeof import("./embed-requests.js");

/** A browser reports a violation a moment after the failure that it caused. */
const REPORT_DELAY_MS = 100;

const violations: SecurityPolicyViolationEvent[] = [];
document.addEventListener("securitypolicyviolation", (event) => {
  if (event.disposition === "enforce") violations.push(event);
});

/** The page's CSP, if it blocked an address that `isOurs`; or else `otherwise`. */
async function blame(isOurs: (address: string) => boolean, otherwise: string): Promise<string> {
  await new Promise((resolve) => setTimeout(resolve, REPORT_DELAY_MS));
  const violation = violations.find(({ blockedURI }) => isOurs(blockedURI));
  if (!violation) return otherwise;
  const wanted = violation.blockedURI === "wasm-eval" ? "'wasm-unsafe-eval'" : "its address";
  return `this page's Content-Security-Policy must allow ${wanted} in ${violation.effectiveDirective}`;
}

async function failToStart(error: unknown): Promise<never> {
  const isOurs = (address: string): boolean => /^wasm-eval$|\/(embed-\w+\.js|cpol-\w+_bg\.wasm)$/.test(address);
  const reason = await blame(isOurs, `check the connection and that all of cpol's files are on the site, then reload (${String(error)})`);
  throw new Error(`The playground could not be loaded: ${reason}.`);
}

let bindings: Promise<Engine> | undefined;
let engine: Promise<Engine> | undefined;
let requestsEngine: Promise<RequestsEngine> | undefined;

const loadBindings = (): Promise<Engine> => (bindings ??= import("./embed-engine.js").catch(failToStart));

/** One download and one instance for every element on the page. */
export function loadEngine(): Promise<Engine> {
  engine ??= loadBindings().then((module) => module.init().then(() => module, failToStart));
  return engine;
}

export function loadRequestsEngine(): Promise<RequestsEngine> {
  requestsEngine ??= import("./embed-requests.js").then((module) => module.init().then(() => module)).catch(failToStart);
  return requestsEngine;
}

/** Unlike `Blob.text`, this follows a byte order mark. */
function textOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => { resolve(reader.result as string); };
    reader.onerror = () => { reject(new Error("Could not read the scenario.")); };
    reader.readAsText(blob, "utf-8");
  });
}

async function fetchText(url: URL, what: string): Promise<string> {
  const response = await fetch(url).catch(() => undefined);
  if (response?.ok) return textOf(await response.blob());
  const isOurs = (address: string): boolean => address === url.href || address === url.origin;
  const reason = response ? `the server answered ${String(response.status)}` : await blame(isOurs, "the request failed");
  throw new Error(`Could not load ${what} from ${url.href}: ${reason}.`);
}

/** An inline script is usually indented with the HTML around it. */
function dedent(text: string): string {
  const lines = text.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return `${lines.map((line) => line.slice(indent)).join("\n")}\n`;
}

export async function loadScenario(element: Element): Promise<string> {
  const name = ["src", "example"].find((attribute) => element.hasAttribute(attribute));
  if (name === undefined) {
    const inline = element.querySelector('script[type="text/yaml"]')?.textContent;
    if (inline?.trim()) return dedent(inline);
    throw new Error('Give <cpol-playground> a src, an example, or a child <script type="text/yaml">.');
  }
  const value = element.getAttribute(name)?.trim();
  // An empty address would fetch the host page itself.
  if (!value) throw new Error(`The ${name} of <cpol-playground> is empty. Name a scenario in it, or remove it.`);
  if (name === "src") return fetchText(new URL(value, document.baseURI), "the scenario");
  return fetchText(new URL(`scenarios/${encodeURIComponent(value)}.yaml`, (await loadBindings()).folder), "the example");
}
