// A turn as a run whose actor is in another process: each end of the turn is a trial, and the run
// then waits in the journal for the next.
import { defineCritic } from "../core/critic-traits.js";
import { RunStopped } from "../core/errors.js";
import type { Lesson } from "../core/lessons.js";
import type { Move } from "../core/move.js";
import type { Actor } from "../core/roles.js";
import { ANYTHING } from "../core/rules.js";
import type { Stop } from "../core/strategy.js";
import { giveUp, type Trial } from "../core/trial.js";
import { allOf } from "../critics/combinators.js";
import { limitCritics } from "../gate/limits.js";
import { rulesOf } from "../gate/options.js";
import { type FixResult, reportOn } from "../gate/result.js";
import type { PatchRules } from "../gate/verdict/case.js";
import { rolesInPlace } from "../gate/verdict/in-place.js";
import type { PatchDetails } from "../gate/verdict/judge-patch.js";
import type { Patch, PatchState, Workspace } from "../repo/workspace.js";
import type { Job, JobCode } from "../run/job.js";
import type { Turn } from "./turn.js";
import { turnMemory } from "./turn-memory.js";

/** What a user may well have asked for. The agent is asked once, and its word is then taken. */
export const EXPECTATIONS: readonly string[] = ["test-edit", "expected-file"];

export interface TurnOptions {
  turn: Turn;
  workspace: Workspace;
  /** Undefined if the user has given a new prompt, so that no further attempt will come. */
  trees?: { baseTree: string; tree: string };
  /** Another session may have made the changes, so the agent is sent back only once. */
  isShared?: boolean;
  /** Is given the lessons for the attempt that the run now waits for. */
  onWait?(lessons: readonly Lesson[]): void;
}

const detailsOf = (trial?: Trial<unknown>): PatchDetails =>
  (trial?.verdict.status !== "unjudged" && trial?.verdict.details) || {};
const treeOf = (trial?: Trial<unknown>): unknown => (trial?.state as PatchState | undefined)?.tree;

const prepare: JobCode<TurnOptions, FixResult>["prepare"] = async (
  _prompt,
  { turn, workspace, trees: given, isShared, onWait },
  { useStore },
) => {
  const { settings, runId } = turn;
  const { trees } = workspace;
  const { baseTree = "", tree = "" } = given ?? {};
  const asked = rulesOf(settings);
  let wasAsked = false;
  // What was wrong before the turn, or is wrong by chance, is not this turn's to mend.
  const rules = (): PatchRules => ({
    ...asked,
    oldFailuresMayStay: true,
    oldFaultsMayStay: true,
    allowed: [...asked.allowed, "flaky", ...(wasAsked ? EXPECTATIONS : [])],
  });
  const { actor: checkFiles, judge } = rolesInPlace(workspace, { baseTree, tree }, rules);

  let hasActed = false;
  const actor: Actor<string, Patch> = async (input, context) => {
    if (!given) return giveUp("The user gave the agent a new prompt.");
    if (hasActed) {
      onWait?.(input.lessons);
      throw new RunStopped("waiting", "The agent was sent back, and has not stopped again.", runId);
    }
    hasActed = true;
    wasAsked = input.trials
      .flatMap((trial) => detailsOf(trial).findings ?? [])
      .some(({ kind, blocking }) => blocking && EXPECTATIONS.includes(kind));
    return checkFiles(input, context);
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
      strategy({ trials }): Move | Stop {
        const isRed = detailsOf(trials.at(-1)).checks?.some(({ passed }) => !passed);
        // An agent that stands by a doubtful change may have been asked for it. The user decides.
        const standsBy = !isRed && treeOf(trials.at(-1)) === treeOf(trials.at(-2));
        return standsBy || (isShared && trials.length > 1)
          ? { stop: "stalled" }
          : { show: ["feedback"] };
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
    workspace: { rule: ANYTHING },
    trees: { rule: ANYTHING },
    isShared: { rule: ANYTHING },
    onWait: { rule: ANYTHING },
  },
  load: async () => ({ prepare }),
};
