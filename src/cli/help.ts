// What `--help` shows first.
import type { CommandSpec } from "./commands.js";

const GROUPS: Record<string, string> = {
  "Work that recurs:": "run eval learn batch review view",
  "Code and coding agents:": "init gate fix code",
  "Documents:": "research verify index search",
};
const OTHERS = "Other commands:";
const IN_ORDER = Object.values(GROUPS).join(" ").split(" ");

export const groupOf = (command: string): string =>
  Object.keys(GROUPS).find((heading) => GROUPS[heading]?.split(" ").includes(command)) ?? OTHERS;

export function inGroups(specs: readonly CommandSpec[]): CommandSpec[] {
  const placeOf = ({ usage }: CommandSpec): number => {
    const place = IN_ORDER.indexOf(usage.split(" ")[0] as string);
    return place < 0 ? IN_ORDER.length : place;
  };
  return specs.toSorted((a, b) => placeOf(a) - placeOf(b));
}

const ROWS = "program model taskColumn answerColumn";

/** The flags that most people need. A command that has no list here shows those under its own headings. */
export const COMMON_FLAGS: Record<string, string[]> = Object.fromEntries(
  Object.entries({
    run: "program model check schema rubric maxError context maxTrials budgetUsd out json",
    eval: `${ROWS} compare min baseline out json`,
    learn: `${ROWS} maxError check budgetUsd json`,
    batch: "program model taskColumn check maxError concurrency budgetUsd out json",
    review: "accept reject correct trial list from program limit out json",
    worker: "store model check concurrency",
    bench: "model strategies check limit maxTrials value report json",
    gate: "check base allow newTests json",
    fix: "check agent model dryRun protect maxTrials budgetUsd json",
    code: "tests lang model maxTrials budgetUsd out json",
    research: "docs filter model judge maxTrials budgetUsd out json",
    verify: "docs filter model judge json",
    search: "docs filter top json",
    plan: "mcpConfig model check maxTrials budgetUsd json",
    resume: "maxTrials budgetTokens budgetUsd out store json",
    mcp: "scope model check rubric store",
  }).map(([command, names]) => [command, names.split(" ")]),
);
