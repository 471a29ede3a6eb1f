// Every feature's time and memory, at a usual size and at ten times it: features.ts DATA [FEATURE…].
import { printTable } from "../support.js";
import { FEATURES } from "./features/list.js";
import { type Entry, featureNamed, meterFor } from "./features/measure.js";

const GROWTH = 10;
const names = process.argv.length > 3 ? process.argv.slice(3) : Object.keys(FEATURES);
const meter = meterFor(".");

async function cellsOf(name: string, size: number, entry: Entry): Promise<string[]> {
  const [usual, large] = [await meter(name, size, entry), await meter(name, GROWTH * size, entry)];
  if (large.seconds > GROWTH * usual.seconds || large.megabytes > GROWTH * usual.megabytes) {
    console.error(`${name} grows faster than its job.`);
    process.exitCode = 1;
  }
  return [
    [usual, large].map(({ seconds }) => seconds.toFixed(1)).join(" → "),
    [usual, large].map(({ megabytes }) => megabytes.toFixed(0)).join(" → "),
  ];
}

const rows: string[][] = [];
for (const name of names) {
  const { size, job, visit } = featureNamed(name);
  rows.push([
    `\`${name}\``,
    job.replace("N", `**${size.toLocaleString("en")}**`),
    ...(await cellsOf(name, size, "command")),
    // What is visited is served by the command alone.
    ...(visit ? ["", ""] : await cellsOf(name, size, "library")),
  ]);
}
printTable([["Feature", "Job", "Command, s", "MB", "Library, s", "MB"], ...rows]);
