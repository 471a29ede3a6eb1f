// The verdict on the user's files as they stand, for `gate` and the hooks.

import type { Actor } from "../../core/roles.js";
import { attempt } from "../../core/trial.js";
import { type CheckContext, type CheckResult, requireRan, toCheckRun } from "../../repo/checks.js";
import { entriesOf, git } from "../../repo/git.js";
import { statsOf } from "../../repo/paths.js";
import { rememberedResult, rememberResult } from "../../repo/remembered-checks.js";
import type { Trees } from "../../repo/trees.js";
import { type Patch, type PatchState, patchBetween, type Workspace } from "../../repo/workspace.js";
import { changesDependencies } from "../audit/settings.js";
import { isSourceFile } from "../file-roles.js";
import type { PatchCritic } from "../limits.js";
import type { PatchRules } from "./case.js";
import { compare } from "./compare.js";
import { type CheckedTree, checkTree, judgePatch } from "./judge-patch.js";

/** Whether code or a tracked file differs. Any other file is taken for a report that a check wrote. */
async function changesInputs(trees: Trees, from: string, to: string): Promise<boolean> {
  const listed = await git(["ls-files", "-z"], { cwd: trees.repository.root });
  const tracked = new Set(entriesOf(listed));
  return (await trees.changes(from, to)).some(
    ({ path }) => isSourceFile(path) || tracked.has(path),
  );
}

/**
 * Runs the checks on the user's files, which held `first` a moment ago. If the files change
 * meanwhile, their new state is checked; if they change again, a copy of that state is.
 */
async function checkInPlace(
  workspace: Workspace,
  context: CheckContext,
  { baseTree, tree: first }: { baseTree: string; tree: string },
): Promise<CheckedTree> {
  const { trees, repository } = workspace;
  for (let [tree, round] = [first, 1]; ; round++) {
    workspace.inPlace = round <= 2 ? tree : undefined;
    const started = Date.now();
    const checked = await checkTree(workspace, context, baseTree, tree);
    if (!workspace.inPlace) return checked;
    const now = await workspace.snapshot();
    // A file that is changed and changed back, as by a stash, leaves the same tree.
    const isTouched = checked.files.some(
      ({ path }) =>
        isSourceFile(path) && (statsOf(`${repository.root}/${path}`)?.ctimeMs ?? 0) > started,
    );
    if (!isTouched && (now === tree || !(await changesInputs(trees, tree, now)))) return checked;
    context.notice("Files changed while the checks ran, so they are run again.");
    tree = now;
  }
}

/**
 * The checks on the base. A remembered run serves, but not to excuse a failure, as it may have
 * failed for a service that was down. A new one has the packages that the patch installed, so
 * what fails in it may be the patch's doing.
 */
async function checkBase(
  workspace: Workspace,
  context: CheckContext,
  rules: PatchRules,
  baseTree: string,
  { files, results }: CheckedTree,
): Promise<CheckResult[]> {
  const { repository, commands } = workspace;
  const hasNewPackages = files.some(changesDependencies);
  const checks: CheckResult[] = [];
  for (const [index, command] of commands.checks.entries()) {
    const known = rememberedResult(repository, baseTree, command);
    const isExcuse = known && compare(known, results[index] as CheckResult, rules).stillFailing[0];
    if (known && !isExcuse) {
      checks.push(known);
      continue;
    }
    const [fresh] = (await workspace.check(baseTree, context, {
      commands: [command],
      isRerun: Boolean(known),
    })) as [CheckResult];
    const isTainted = hasNewPackages && (!fresh.passed || Boolean(fresh.failedTests));
    if (!isTainted) rememberResult(repository, baseTree, fresh);
    checks.push({ ...fresh, hasNewPackages: isTainted && !known });
  }
  return checks;
}

/**
 * The roles of a trial whose patch is what the user's files hold. The actor runs the checks, as
 * only then is it known which files they judged. `rules` is asked when the patch is judged.
 */
export function rolesInPlace(
  workspace: Workspace,
  trees: { baseTree: string; tree: string },
  rules: () => PatchRules,
): { actor: Actor<string, Patch>; judge: PatchCritic } {
  const { baseTree } = trees;
  let latest: CheckedTree | undefined;
  const actor: Actor<string, Patch> = async ({ trials }, context) => {
    latest = await checkInPlace(workspace, context, trees);
    // The same files get a new verdict in a later trial: a service may have been started meanwhile.
    const state = { tree: latest.tree, restored: [], after: trials.length };
    return attempt(await patchBetween(workspace.trees, baseTree, latest.tree), { state });
  };
  const judge: PatchCritic = async ({ state }, context) => {
    const { tree } = state as PatchState;
    // A resumed run has the patch from its journal, and the user's files may have moved on.
    const checked = latest ?? (await checkTree(workspace, context, baseTree, tree));
    const { results } = checked;
    for (const result of results) rememberResult(workspace.repository, tree, requireRan(result));
    const checks =
      baseTree === tree ? results : await checkBase(workspace, context, rules(), baseTree, checked);
    const base = { tree: baseTree, checks };
    const verdict = await judgePatch({ workspace, context, rules: rules(), base, tree }, checked);
    return { ...verdict, details: { ...verdict.details, baseline: checks.map(toCheckRun) } };
  };
  return { actor, judge };
}
