// Orders byte strings so that each follows those that it shares the most with. gzip looks only 32 KB back.

const RUN_BYTES = 6;
const WINDOW_BYTES = 16_000;
/** A run that more than this many have is near in any order. */
const COMMON = 60;
/** Keeps a tiny string from winning by one lucky run. */
const HANDICAP = 20;

const runsOf = (bytes) => [...new Set(Array.from({ length: bytes.length - RUN_BYTES + 1 }, (_, at) => bytes.readUIntLE(at, RUN_BYTES)))];

/** The positions of `items`, in that order. */
export function byLikeness(items) {
  const [runs, owners] = [items.map(runsOf), new Map()];
  for (const [item, own] of runs.entries()) for (const run of own) owners.get(run)?.push(item) ?? owners.set(run, [item]);

  /** For each run, how many in the window have it; for each item, how many of its runs are in the window. */
  const [present, shared] = [new Map(), items.map(() => 0)];
  const count = (item, change) => {
    for (const run of runs[item].filter((run) => owners.get(run).length < COMMON)) {
      const before = present.get(run) ?? 0;
      present.set(run, before + change);
      if (before === 0 || before + change === 0) for (const owner of owners.get(run)) shared[owner] += change;
    }
  };
  const likeness = (item) => shared[item] / (runs[item].length + HANDICAP);

  const [left, order] = [new Set(items.keys()), []];
  for (let oldest = 0, bytes = 0; left.size > 0; ) {
    const next = [...left].reduce((best, item) => (likeness(item) > likeness(best) ? item : best));
    left.delete(next);
    order.push(next);
    count(next, 1);
    for (bytes += items[next].length; bytes > WINDOW_BYTES && order[oldest] !== next; oldest += 1) {
      bytes -= items[order[oldest]].length;
      count(order[oldest], -1);
    }
  }
  return order;
}
