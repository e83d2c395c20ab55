// Prints the benchmarks' rows beside their guards and goals, and sums up each group. Its input has a JSON line for each of:
//   {group}                                        what follows belongs to this group
//   {what, measured, against, unit, guard, goal}   a ratio, which fails the run if it is over `guard`
//   {skipped}                                      why the group, or the rest of it, was not measured
//   {broke}                                        the group's program failed
import { createInterface } from "node:readline";

/** Prints a row, and says which of its bounds it keeps. */
function judge({ what, measured, against, unit, guard, goal }) {
  // JSON has null for a figure that is not a number, and null would divide as 0.
  const ratio = Number.isFinite(measured) ? measured / against : NaN;
  const [holds, isMissed] = [ratio <= guard, !(ratio <= goal)];
  const figure = (value) => Number(value).toFixed(1).padStart(9);
  const times = (value) => `${Number(value.toPrecision(3))}×`;
  const columns = [
    `${what.padEnd(58)} ${figure(measured)} vs ${figure(against)} ${unit.padEnd(8)} ${times(ratio).padStart(7)}`,
    `guard ${times(guard)} ${holds ? "holds" : "FAILED"}`.padEnd(18),
    `goal ${times(goal)} ${isMissed ? "missed" : "met"}`,
  ];
  console.log(columns.join("  "));
  return { what, holds, isMissed };
}

function faultsOf({ rows, skipped, broke }) {
  if (!broke && !skipped && rows.length === 0) return ["it measured nothing"];
  return [...rows.filter(({ holds }) => !holds).map(({ what }) => what), ...(broke ? ["its program failed"] : [])];
}

function summaryOf(group) {
  const { rows, skipped } = group;
  const count = (isCounted) => rows.filter(isCounted).length;
  const parts = [
    rows.length > 0 && `guards held: ${count(({ holds }) => holds)} of ${rows.length}, goals missed: ${count(({ isMissed }) => isMissed)}`,
    skipped && `SKIPPED: ${skipped}`,
    ...faultsOf(group).map((fault) => `FAILED: ${fault}`),
  ];
  return parts.filter(Boolean).join("; ");
}

const groups = [];
const begin = (name) => groups.push({ name, rows: [] });
for await (const text of createInterface({ input: process.stdin })) {
  const line = text.startsWith("{") ? JSON.parse(text) : undefined;
  if (!line) {
    console.log(text);
  } else if (line.group) {
    console.log(`\n${line.group}`);
    begin(line.group);
  } else {
    if (groups.length === 0) begin("start");
    if (line.what) groups.at(-1).rows.push(judge(line));
    else Object.assign(groups.at(-1), line);
  }
}
if (groups.length === 0) begin("start");

console.log("\nsummary");
for (const group of groups) console.log(`${group.name.padEnd(10)}${summaryOf(group)}`);
if (groups.some((group) => faultsOf(group).length > 0)) process.exitCode = 1;
