// The stages by which a patch is judged.
import { defineCritic } from "../core/critic-traits.js";
import type { Context, Critic } from "../core/roles.js";
import { clip, plural } from "../core/text.js";
import type { PartialVerdict } from "../core/verdict.js";
import { rubric } from "../critics/rubric.js";
import { type CheckResult, describeCheck, requireRan, toCheckRun } from "../repo/checks.js";
import type { Trees } from "../repo/trees.js";
import type { Patch, PatchState, Workspace } from "../repo/workspace.js";
import { baselineOf } from "./baseline.js";
import { isTestFile } from "./file-roles.js";
import type { PatchOptions } from "./options.js";
import type { PatchRules } from "./verdict/case.js";
import { judgePatch, type PatchDetails, type PatchVerdict } from "./verdict/judge-patch.js";

export type PatchCritic = Critic<string, Patch>;

/** Once for each tree, as the reviewer needs it too. */
function verdictOn(
  workspace: Workspace,
  rules: PatchRules,
  { tree }: PatchState,
  role: Context,
): Promise<PatchVerdict> {
  return role.oncePerRun(`verdict-${tree}`, async (context) =>
    judgePatch({ workspace, context, rules, tree, base: await baselineOf(workspace, context) }),
  );
}

export function checksCritic(workspace: Workspace, rules: PatchRules): PatchCritic {
  return async ({ state }, context) => {
    const { restored } = state as PatchState;
    const verdict = await verdictOn(workspace, rules, state as PatchState, context);
    return {
      ...verdict,
      feedback: `${restoredWords(restored)}\n${verdict.feedback}`.trim(),
      details: { ...verdict.details, restored } satisfies PatchDetails,
    };
  };
}

/** The limits on a patch's size and on its changes to exports, if there are any. */
export function limitCritics(
  trees: Trees,
  { maxDiffLines: limit, preserveApi }: PatchOptions,
  baseOf: (context: Context) => Promise<string>,
): PatchCritic[] {
  const size: PatchCritic = async ({ state }, context) => {
    const lines = await trees.linesChanged(await baseOf(context), (state as PatchState).tree);
    const feedback = `The patch changes ${plural(lines, "line")}, and the limit is ${limit}.`;
    return {
      passed: lines <= Number(limit),
      score: Math.min(10, (10 * Number(limit)) / lines),
      feedback,
    };
  };
  const api: PatchCritic = async ({ state }, context) => {
    const { apiBreaks } = await import("./public-api.js");
    const issues: string[] = [];
    const changes = await trees.changes(await baseOf(context), (state as PatchState).tree);
    for (const { path, before, after } of changes) {
      if (!before || isTestFile(path)) continue;
      const old = `${await trees.read(before.blob)}`;
      issues.push(...apiBreaks(path, old, after ? `${await trees.read(after.blob)}` : ""));
    }
    return { passed: issues.length === 0, issues };
  };
  return [limit === undefined ? [] : size, preserveApi ? api : []].flat();
}

export function reviewCritic(
  workspace: Workspace,
  rules: PatchRules,
  criteria: string | readonly string[],
): PatchCritic {
  const critic: PatchCritic = async (submission, context) => {
    const { details } = await verdictOn(workspace, rules, submission.state as PatchState, context);
    const review = rubric<string, string>(criteria, {
      evidence: () => (details.checks ?? []).map(describeCheck).join("\n"),
    });
    return review({ ...submission, output: submission.output.diff }, context);
  };
  return defineCritic(critic, { basis: "model" });
}

/** Its log is for the user's report only: feedback is what actors, reflectors and lessons see. */
export async function holdOut(
  workspace: Workspace,
  command: string,
  tree: string,
  context: Context,
): Promise<PartialVerdict> {
  const [result] = await workspace.check(tree, context, { commands: [command] });
  const run = toCheckRun(requireRan(result as CheckResult));
  const details: PatchDetails = { holdout: { ...run, log: clip(run.log, 2000) } };
  return {
    passed: run.passed,
    feedback: `The holdout ${run.passed ? "passed" : "failed"}.`,
    basis: "check",
    details,
  };
}

export function holdoutCritic(workspace: Workspace, command: string): PatchCritic {
  const critic: PatchCritic = ({ state }, context) =>
    holdOut(workspace, command, (state as PatchState).tree, context);
  return defineCritic(critic, { order: Number.MAX_SAFE_INTEGER }); // after every other critic
}

export function restoredWords(restored: readonly string[]): string {
  return restored.length > 0
    ? `These are protected, so your changes to them were undone: ${restored.join(", ")}. Change the code, not its checks.`
    : "";
}
