// The local model's speed: compare.ts DATA WORKLOAD development|test FROM TO SIDE...
// A side is the folder of a build, or ax:N for Ax with N examples. From task 0, a build starts with
// nothing read; a later slice goes on from the one before it.
import { basename, resolve } from "node:path";
import { measureCommand } from "./command.js";
import { measureAx } from "./peer.js";
import { WORKLOADS } from "./workloads.js";

const [name = "", split, from, to, ...sides] = process.argv.slice(3);
const workload = await WORKLOADS[name]?.();
if (!workload) throw new Error(`The workloads are ${Object.keys(WORKLOADS).join(", ")}.`);
const { test, development } = workload.set;
const items = (split === "test" ? test : development).slice(Number(from), Number(to));

for (const side of sides) {
  const cache = { name: `${name}-${basename(resolve(side))}`, goesOn: Number(from) > 0 };
  const measured = side.startsWith("ax:")
    ? await measureAx(workload, items, Number(side.slice(3)))
    : await measureCommand(side, workload, items, cache);
  console.log(JSON.stringify({ name, side, tasks: items.length, ...measured }));
}
