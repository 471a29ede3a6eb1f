// Features' commands on a built release and on this build: features-beside.ts DATA RELEASE FEATURE:N…
import { printTable } from "../support.js";
import { featureNamed, meterFor } from "./features/measure.js";

const [release, ...jobs] = process.argv.slice(3);
if (!release || jobs.length === 0)
  throw new Error("Name a built release and some features: see docs/benchmarks.md.");
const [ofRelease, ofThis] = [meterFor(release), meterFor(".")];

const rows: string[][] = [];
for (const [name = "", size] of jobs.map((job) => job.split(":"))) {
  const count = Number(size ?? featureNamed(name).size);
  const now = await ofThis(name, count, "command");
  const before = await ofRelease(name, count, "command");
  rows.push([
    `\`${name}\``,
    count.toLocaleString("en"),
    ...[before, now].flatMap(({ seconds, megabytes }) => [
      seconds.toFixed(1),
      megabytes.toFixed(0),
    ]),
    `${(before.seconds / now.seconds).toFixed(1)}×`,
  ]);
}
printTable([["Feature", "Size", "Release, s", "MB", "This build, s", "MB", "Speed"], ...rows]);
