// Fetches an embed's wasm and its scenario, and says what is to blame if that fails.

type Bindings = typeof import("./embed-engine.js");
type RequestsBindings = typeof import("./embed-requests.js");
type Engine = Pick<Bindings, "mount" | "playgroundLink"> & { styles?: CSSStyleSheet };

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
  const isOurs = (address: string): boolean => /^wasm-eval$|\/(embed-\w+\.js|cpol-\w+_bg\.wasm)\b/.test(address);
  const reason = await blame(isOurs, `check the connection and that all of cpol's files are on the site (${String(error)})`);
  throw new Error(`The playground could not be loaded: ${reason}.`);
}

/** One load for every element on the page. After a failure, the next to ask gets a new attempt. */
function shared<T>(load: (attempt: number) => Promise<T>): () => Promise<T> {
  let [loading, attempt]: [Promise<T> | undefined, number] = [undefined, 0];
  return () =>
    (loading ??= load(attempt).catch((error: unknown) => {
      [loading, attempt] = [undefined, attempt + 1];
      throw error;
    }));
}

/** A browser remembers that a module failed, so each attempt has an address of its own. */
function script<T>(address: string): () => Promise<T> {
  return shared((attempt) => import(attempt ? `${address}?attempt=${String(attempt)}` : address) as Promise<T>);
}

export const loadEditor: () => Promise<unknown> = script("./editor.js");
const loadBindings = script<Bindings>("./embed-engine.js");
const loadRequestsBindings = script<RequestsBindings>("./embed-requests.js");

const loadPlain = shared<Engine>(async () => {
  const bindings = await loadBindings();
  await bindings.init();
  return bindings;
});

const loadWithRequests = shared<Engine>(async () => {
  const [{ playgroundLink }, { init, mount, styles }] = await Promise.all([loadBindings(), loadRequestsBindings()]);
  await init();
  return { playgroundLink, mount, styles };
});

export const loadEngine = (hasRequests: boolean): Promise<Engine> => (hasRequests ? loadWithRequests() : loadPlain()).catch(failToStart);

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

/** Markdown puts the element in a paragraph, which the code block then closes. So the block may come just after it. */
function codeBlockOf(element: Element): Element | undefined {
  const { parentElement: paragraph, nextElementSibling, childElementCount } = element;
  const next = paragraph?.matches("p") && !nextElementSibling && childElementCount === 0 ? paragraph.nextElementSibling : undefined;
  if (next && (next.matches("pre") || next.querySelector("pre"))) element.append(next);
  // Line numbers come in a block of their own, before the code.
  return [...element.querySelectorAll("pre")].at(-1);
}

function inlineText(element: Element): string | undefined {
  const block = element.querySelector('script[type="text/yaml"]') ?? codeBlockOf(element);
  const code = (block?.querySelector("code") ?? block)?.cloneNode(true) as Element | undefined;
  for (const lineEnd of code?.querySelectorAll("br") ?? []) lineEnd.replaceWith("\n");
  return code?.textContent;
}

export async function loadScenario(element: Element): Promise<string> {
  const name = ["src", "example"].find((attribute) => element.hasAttribute(attribute));
  if (name === undefined) {
    const inline = inlineText(element);
    if (inline?.trim()) return dedent(inline);
    throw new Error('Give <cpol-playground> a src, an example, or the scenario in a code block or a <script type="text/yaml">.');
  }
  const value = element.getAttribute(name)?.trim();
  // An empty address would fetch the host page itself.
  if (!value) throw new Error(`The ${name} of <cpol-playground> is empty. Name a scenario in it, or remove it.`);
  if (name === "src") return fetchText(new URL(value, document.baseURI), "the scenario");
  return fetchText(new URL(`scenarios/${encodeURIComponent(value)}.yaml`, (await loadBindings().catch(failToStart)).folder), "the example");
}
