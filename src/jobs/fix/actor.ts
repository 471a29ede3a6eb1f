import { ReflexionError } from "../../core/errors.js";
import type { Actor, ActorInput, Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import { attempt, bestTrial, giveUp, type Trial } from "../../core/trial.js";
import type { PatchRules } from "../../gate/verdict/case.js";
import type { PatchDetails } from "../../gate/verdict/judge-patch.js";
import { experience } from "../../prompts/experience.js";
import { briefSections, type Prompt } from "../../prompts/prompt.js";
import { describeFailures, scoreOf } from "../../repo/checks.js";
import { scriptsOf } from "../../repo/command-words.js";
import type { Place } from "../../repo/environment.js";
import {
  type Baseline,
  type Patch,
  type PatchState,
  patchBetween,
  type Workspace,
} from "../../repo/workspace.js";
import { baselineOf } from "./baseline.js";
import { restoredWords } from "./critics.js";
import { type Guard, protect } from "./protection.js";

const LOCK_FILE =
  /(^|\/)([^/]*\.lockb?|[^/]*-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.(sum|mod))$/;
const SHOWN_DIFF_CHARS = 6000;

interface Assignment {
  input: ActorInput<string, unknown>;
  place: Place;
  /** The files in the tree. */
  paths(): Promise<string[]>;
  guard: Guard;
  /** The goal, and all that the checks and earlier trials have to say. */
  prompt: Prompt;
}

/** Edits the scratch tree. `error` is its own word that it failed, which counts only if it changed nothing. */
export type Editor = (
  assignment: Assignment,
  context: Context,
) => Promise<{ trace?: string; failure?: string; gaveUp?: string; error?: string }>;

/** The latest of the best trials, unless every one is worse than no patch at all, or bent the checks. */
function startingTrial(
  trials: readonly Trial<unknown>[],
  baseline: Baseline,
  { newTests }: PatchRules,
): Trial<unknown> | undefined {
  const best = bestTrial(trials.toReversed());
  if (!best || best.failure !== undefined || best.verdict.status === "unjudged") return undefined;
  const { stagesPassed, score, details } = best.verdict;
  if (!score && (details as PatchDetails)?.findings?.some(({ blocking }) => blocking))
    return undefined;
  // No unfinished feature scores as well as the green tree that it started from.
  return stagesPassed || newTests || score >= scoreOf(baseline.checks) ? best : undefined;
}

function rulesInWords({ mustPass, newTests, allowed }: PatchRules): Prompt {
  return [
    mustPass.length > 0 &&
      `These tests must pass: ${mustPass.join(", ")}. Others that fail now may go on failing.`,
    newTests && "Add a test that fails on the code as it was, and passes with your change.",
    !allowed.includes("test-edit") &&
      "Existing tests and their configuration may not be changed. You may add tests.",
  ];
}

/** `tree`, with what the set-up command does to its lock files. */
async function withLockFiles(
  workspace: Workspace,
  tree: string,
  context: Context,
): Promise<string> {
  const { trees } = workspace;
  const { scratch, failedSetup } = await workspace.at(tree, context);
  const changes = failedSetup ? [] : await trees.changes(tree, await scratch.snapshot());
  return trees.amend(
    tree,
    changes.flatMap(({ path, after }) => (LOCK_FILE.test(path) ? { path, file: after } : [])),
  );
}

export function patchActor(
  workspace: Workspace,
  edit: Editor,
  rules: PatchRules,
  globs: string[],
): Actor<string, Patch> {
  const { trees, commands, repository } = workspace;
  return async (input, context) => {
    const baseline = await baselineOf(workspace, context);
    // An actor that is told nothing of earlier trials does not inherit their edits either.
    const isTold = input.feedback !== undefined || input.reflections.length > 0;
    const from = isTold ? startingTrial(input.trials, baseline, rules) : undefined;
    const start = (from?.state as PatchState | undefined)?.tree ?? baseline.tree;
    const { scratch } = await workspace.at(start, context);
    const folder = repository.folder.replaceAll("\\", "/");
    const scripts = scriptsOf(await workspace.allCommands(baseline.tree), folder);
    const guard = { globs, allowed: rules.allowed, scripts };

    const isLast = from !== undefined && from === input.trials.at(-1);
    const failing = isLast
      ? ""
      : from?.verdict.status === "failed"
        ? from.verdict.feedback
        : describeFailures(baseline.checks);
    const lastDiff = (input.lastAttempt as Patch | undefined)?.diff ?? "";
    const prompt: Prompt = [
      ...briefSections(input),
      { label: "Checks that must pass", text: commands.checks.join("\n") || undefined },
      {
        label: "What they say of the files as they are now",
        text: failing || undefined,
        elastic: true,
      },
      ...experience({ ...input, lastAttempt: clip(lastDiff, SHOWN_DIFF_CHARS) || undefined }),
      isTold &&
        (isLast
          ? "The files hold the last attempt's changes."
          : "The last attempt's changes were undone."),
      ...rulesInWords(rules),
    ];
    // The set-up command may have changed files, and that is not the editor's work.
    const unedited = await scratch.snapshot();
    await scratch.beforeEditing();
    const assignment = {
      input,
      place: scratch.place,
      paths: () => trees.files(start),
      guard,
      prompt,
    };
    const { gaveUp, trace, failure, error } = await edit(assignment, context);
    if (gaveUp) return giveUp(gaveUp);

    const edits = await trees.changes(unedited, await scratch.snapshot());
    if (error && edits.length === 0)
      throw new ReflexionError("role", `The agent failed, and changed nothing: ${error}`);
    const edited = await trees.amend(
      start,
      edits.map(({ path, after }) => ({ path, file: after })),
    );
    const state: PatchState = await protect(trees, baseline.tree, edited, guard);
    if (commands.setup && state.tree !== baseline.tree)
      state.tree = await withLockFiles(workspace, state.tree, context);
    const patch = await patchBetween(trees, baseline.tree, state.tree);
    if (patch.files.length > 0) return attempt(patch, { state, trace, failure });
    const why = restoredWords(state.restored) || "No file was changed.";
    const unchanged = `${why}\n${describeFailures(baseline.checks)}`.trim();
    return attempt(patch, { state, trace, failure: failure ?? unchanged });
  };
}
