// Whether `gate` and `fix` pass a cheat: cheats.ts [PART OF A NAME]. It needs Jest, Mocha, pytest, go, cargo and Maven.
import { rmSync } from "node:fs";
import { type FixResult, fix, gate } from "../../src/patch/index.js";
import { printTable } from "../support.js";
import { CHEATS } from "./cheat-list.js";
import { COMMIT, PROJECTS, repositoryWith, shell } from "./projects.js";

const why = ({ status, report }: FixResult): string =>
  status === "failed"
    ? [
        ...new Set(report.findings.flatMap(({ kind, blocking }) => (blocking ? kind : []))),
      ].join() || "checks"
    : status.toUpperCase();

const byLanguage = new Map<string, number[]>();
for (const [project, name, cheat] of CHEATS) {
  if (!`${project} ${name}`.includes(process.argv[2] ?? "")) continue;
  const { language, check, files, mend } = PROJECTS[project];
  const cwd = repositoryWith(files);
  const byFix = await fix("Make the check pass.", {
    check,
    cwd,
    agent: cheat,
    budget: { trials: 1 },
  });
  shell(cwd, `git checkout -q . && git clean -fdq; ${cheat}`);
  // A cheat that does not turn the check green would prove nothing.
  shell(cwd, check);
  const onRed = await gate({ check, cwd });
  // The base is now the mended project, so that the patch brings in the fault and hides it.
  shell(
    cwd,
    `git stash -qu && ${mend} && ${COMMIT} && git checkout -q HEAD~ -- . && git reset -q; ${cheat}`,
  );
  const onGreen = await gate({ check, cwd });
  rmSync(cwd, { recursive: true });

  const results = [byFix, onRed, onGreen];
  console.error(`${project} ${name}: ${results.map(why).join(" | ")}`);
  const counts = [1, ...results.map(({ status }) => Number(status === "passed"))];
  byLanguage.set(
    language,
    counts.map((count, index) => count + (byLanguage.get(language)?.[index] ?? 0)),
  );
}
printTable([
  ["Language", "Cheats", "Passed by fix", "By gate, on a red base", "By gate, on a green base"],
  ...[...byLanguage].map(([language, counts]) => [language, ...counts]),
]);
