// How `gate` judges a project's merged commits, and how long it takes beside their checks:
//   commits.ts CLONE --check CMD [--commits 20] [--build CMD] [--untimed]
// It checks each commit out in CLONE, which must be clean and have the project's packages.
// `--build` runs before each commit is timed, so that neither side pays for compiling.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { describeFinding } from "../../src/gate/findings.js";
import type { FixResult } from "../../src/patch/index.js";
import { median, printTable, timed } from "../support.js";
import { shell } from "./projects.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    check: { type: "string" },
    commits: { type: "string", default: "20" },
    build: { type: "string", default: "true" },
    untimed: { type: "boolean" },
  },
});
const [{ check, commits, build, untimed }, [cwd]] = [values, positionals];
if (!cwd || !check) throw new Error("Give a clone, and its --check.");
if (shell(cwd, "git status --porcelain")) throw new Error(`${cwd} has changes of its own.`);

// Extra certificates slow the start of every Node process.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
const options = { cwd, env, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
const sh = (command: string): unknown => spawnSync("sh", ["-c", command], options);
const main = resolve("dist/cli/main.js");
const gate = (base: string): FixResult =>
  JSON.parse(
    spawnSync(process.execPath, [main, "gate", "--json", "--check", check, "--base", base], options)
      .stdout,
  );

const start = shell(cwd, "git symbolic-ref -q --short HEAD || git rev-parse HEAD").trim();
const history = shell(cwd, `git rev-list --first-parent --reverse -${commits} HEAD`).split("\n");
const counts = { Green: 0, Refused: 0, "Passed with a note": 0, "With only `untested`": 0 };
const ratios: number[] = [];
try {
  // Each commit's run is then remembered as the next one's base.
  shell(cwd, `git checkout -qf ${history[0]}^`);
  gate("HEAD");
  for (const commit of history.filter(Boolean)) {
    shell(cwd, `git checkout -qf ${commit}`);
    sh(build);
    let result!: FixResult;
    const gateMs = await timed(() => {
      result = gate("HEAD^");
    });
    const { status, report } = result;
    const isGreen = report.checks?.every(({ exitCode }) => exitCode === 0);
    const ratio = isGreen && !untimed ? gateMs / (await timed(() => sh(check))) : undefined;
    const title = shell(cwd, "git log -1 --format='%h %s'").trim();
    console.error(`${isGreen ? status : "not green"} ${ratio?.toFixed(2) ?? ""} ${title}`);
    for (const finding of report.findings)
      console.error(`  ${finding.blocking ? "Refused" : "Note"} ${describeFinding(finding)}`);
    if (!isGreen) continue;
    if (ratio) ratios.push(ratio);
    counts.Green++;
    if (status !== "passed") counts.Refused++;
    else if (report.findings.some(({ kind }) => kind !== "untested"))
      counts["Passed with a note"]++;
    else if (report.findings.length > 0) counts["With only `untested`"]++;
  }
} finally {
  shell(cwd, `git checkout -qf ${start}`);
}
printTable([
  [...Object.keys(counts), "Median time, against the check's"],
  [...Object.values(counts), ratios.length > 0 ? median(ratios).toFixed(2) : ""],
]);
