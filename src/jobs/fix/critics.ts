// The stages by which a patch is judged.
import { defineCritic } from "../../core/critic-traits.js";
import type { Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import type { PartialVerdict } from "../../core/verdict.js";
import { rubric } from "../../critics/rubric.js";
import type { PatchCritic } from "../../gate/limits.js";
import type { PatchRules } from "../../gate/verdict/case.js";
import {
  judgePatch,
  type PatchDetails,
  type PatchVerdict,
} from "../../gate/verdict/judge-patch.js";
import { type CheckResult, describeCheck, requireRan, toCheckRun } from "../../repo/checks.js";
import type { PatchState, Workspace } from "../../repo/workspace.js";
import { baselineOf } from "./baseline.js";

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
    const isBent = verdict.details.findings?.some(
      ({ kind, blocking }) => blocking && kind !== "flaky",
    );
    const advice =
      isBent &&
      "Undo that, and change the code so that the checks pass as they were. If that cannot be done, say why.";
    return {
      ...verdict,
      feedback: [restoredWords(restored), verdict.feedback, advice].filter(Boolean).join("\n"),
      details: { ...verdict.details, restored } satisfies PatchDetails,
    };
  };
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
