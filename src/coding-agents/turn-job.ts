// A turn as a run whose actor is in another process: each end of the turn is a trial, and the run
// then waits in the journal for the next.
import { defineCritic } from "../core/critic-traits.js";
import { RunStopped } from "../core/errors.js";
import type { Lesson } from "../core/lessons.js";
import type { Move } from "../core/move.js";
import type { Actor } from "../core/roles.js";
import { ANYTHING } from "../core/rules.js";
import { attempt, giveUp } from "../core/trial.js";
import { allOf } from "../critics/combinators.js";
import { limitCritics, type PatchCritic } from "../gate/limits.js";
import { rulesOf } from "../gate/options.js";
import { type FixResult, reportOn } from "../gate/result.js";
import type { PatchRules } from "../gate/verdict/case.js";
import { judgeInPlace, type PatchDetails } from "../gate/verdict/judge-patch.js";
import { findRepository } from "../repo/repository.js";
import { withKnownContent } from "../repo/snapshot.js";
import { type Patch, type PatchState, patchBetween, Workspace } from "../repo/workspace.js";
import type { Job, JobCode } from "../run/job.js";
import type { Turn } from "./turn.js";
import { turnMemory } from "./turn-memory.js";

export interface TurnOptions {
  turn: Turn;
  /** The user has given a new prompt, so no further attempt will come. */
  isAbandoned?: boolean;
  /** Is given the lessons for the attempt that the run now waits for. */
  onWait?(lessons: readonly Lesson[]): void;
}

const prepare: JobCode<TurnOptions, FixResult>["prepare"] = async (
  _prompt,
  { turn, isAbandoned, onWait },
  { onEnd, useStore },
) => {
  const { settings, runId } = turn;
  const repository = await findRepository(settings.cwd);
  const workspace = new Workspace(repository, { checks: [settings.check ?? []].flat() });
  onEnd(() => workspace.dispose());
  const { trees } = workspace;
  const tree = await workspace.snapshot();
  const baseTree = await withKnownContent(trees, turn.tree, tree);
  const asked = rulesOf(settings);
  // What was wrong before the turn, or is wrong by chance, is not this turn's to mend.
  const rules: PatchRules = {
    ...asked,
    oldFailuresMayStay: true,
    oldFaultsMayStay: true,
    allowed: [...asked.allowed, "flaky"],
  };
  const judge: PatchCritic = (_, context) =>
    judgeInPlace(workspace, context, rules, { baseTree, tree });

  let hasActed = false;
  const actor: Actor<string, Patch> = async ({ lessons }) => {
    if (isAbandoned) return giveUp("The user gave the agent a new prompt.");
    if (hasActed) {
      onWait?.(lessons);
      throw new RunStopped("waiting", "The agent was sent back, and has not stopped again.", runId);
    }
    hasActed = true;
    const state: PatchState = { tree, restored: [] };
    return attempt(await patchBetween(trees, baseTree, tree), { state });
  };
  const store = await useStore(settings.store);
  return {
    options: {
      runId,
      store,
      scope: settings.scope,
      actor,
      critic: defineCritic(allOf(judge, ...limitCritics(trees, settings, async () => baseTree)), {
        identity: "turn",
      }),
      strategy({ trials }): Move {
        const { checks = [] } = (trials.at(-1)?.verdict.details ?? {}) as PatchDetails;
        // An agent that stands by a doubtful change may have been asked for it. The user decides.
        return { show: ["feedback"], allowRepeat: checks.some(({ passed }) => !passed) };
      },
      budget: { trials: settings.maxTrials },
      timeoutSeconds: settings.timeoutSeconds,
      lessons: await turnMemory(store, turn, trees, baseTree),
    },
    after: async (result) => ({ report: reportOn(result) }),
  };
};

export const turnJob: Job<TurnOptions, FixResult> = {
  name: "hook",
  argument: "prompt",
  summary: "Judge a coding agent's turn",
  examples: [],
  options: {
    turn: { rule: ANYTHING },
    isAbandoned: { rule: ANYTHING },
    onWait: { rule: ANYTHING },
  },
  load: async () => ({ prepare }),
};
