// Under `./dev serve` the page is up before the other parts, which scripts/follow.mjs builds.

const POLL_MS = 500;

/** The names of the parts that are still to come, again and again until there are none. */
async function* pending(): AsyncGenerator<string[]> {
  for (;;) {
    const names = (await (await fetch("pending.json", { cache: "no-store" })).json()) as string[];
    if (names.length === 0) return;
    yield names;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

export async function waitFor(part: "worker" | "tokenizer"): Promise<void> {
  for await (const names of pending()) if (!names.includes(part)) return;
}

/** Says what is still to come, and then takes the manual's address from the finished page. */
export async function showPending(): Promise<void> {
  const note = Object.assign(document.createElement("p"), { role: "status" });
  note.style.cssText = "position: fixed; inset: auto 0 0 auto; margin: 0; padding: 0.5em; font: caption; color: CanvasText; background: Canvas";
  try {
    for await (const names of pending()) {
      const words = `Still building: ${names.join(", ")}. Whatever needs one waits for it.`;
      if (note.textContent !== words) document.body.appendChild(note).textContent = words;
    }
  } finally {
    note.remove();
  }
  const finished = new DOMParser().parseFromString(await (await fetch("./", { cache: "no-store" })).text(), "text/html");
  const [old, latest] = [document, finished].map((page) => page.querySelector("meta[name=cpol-manual]"));
  if (latest) old?.replaceWith(latest);
}
