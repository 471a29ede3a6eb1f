// What `gate` and `fix` add to their checks, on a copy of this repository with its packages: speed.ts [CHECK].
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { median, printTable, timed } from "../support.js";
import { repositoryWith, shell } from "./projects.js";

const ROUNDS = 3;
const check = process.argv[2] ?? "npx vitest run --project quick src/core src/jobs/fix";
const cwd = repositoryWith({ empty: "" });
shell(cwd, `git fetch -q '${resolve(".")}' && git checkout -qf FETCH_HEAD`);
shell(cwd, `cp -a '${resolve("node_modules")}' '${resolve("dist")}' .`);

// The check logs its own start and end, so that every run of it is counted.
const log = `${cwd}-times`;
const logged = `date +%s%3N >> "$TIMES"; ${check}; status=$?; date +%s%3N >> "$TIMES"; exit $status`;
const reflexion = (args: string): string =>
  shell(cwd, `TIMES='${log}' node '${resolve("dist/cli/main.js")}' ${args} --check '${logged}'`);

async function measure(name: string, args: string): Promise<unknown[]> {
  const rounds: [runs: number, checks: number, total: number][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    writeFileSync(log, "");
    appendFileSync(join(cwd, "src/core/text.ts"), `// ${name} ${round}\n`);
    const total = await timed(() => reflexion(args));
    const times = readFileSync(log, "utf8").trim().split("\n").map(Number);
    const checks = times.reduce((sum, time, index) => sum + (index % 2 ? time : -time), 0);
    rounds.push([times.length / 2, checks, total]);
  }
  const seconds = (values: number[]): string => (median(values) / 1000).toFixed(1);
  return [
    name,
    median(rounds.map(([runs]) => runs)),
    seconds(rounds.map(([, checks]) => checks)),
    seconds(rounds.map(([, checks, total]) => total - checks)),
  ];
}

const alone = [];
for (let round = 0; round < ROUNDS; round++) alone.push(await timed(() => shell(cwd, check)));
reflexion("gate");
printTable([
  ["", "Runs of the check", "Seconds in them", "Seconds added"],
  ["The check alone", 1, (median(alone) / 1000).toFixed(1), ""],
  await measure("gate, with the base remembered", "gate"),
  await measure("fix", `fix Mark --agent 'echo > marked' --check 'test -f marked' --dry-run`),
]);
for (const path of [cwd, log]) rmSync(path, { recursive: true });
