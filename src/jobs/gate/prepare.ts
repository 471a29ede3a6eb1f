import { appendFileSync } from "node:fs";
import { defineCritic } from "../../core/critic-traits.js";
import { messageOf, usageError } from "../../core/errors.js";
import { allOf } from "../../critics/combinators.js";
import { limitCritics } from "../../gate/limits.js";
import { markdownSummary } from "../../gate/markdown-summary.js";
import { rulesOf } from "../../gate/options.js";
import { evidenceLines } from "../../gate/report.js";
import { type FixResult, reportOn } from "../../gate/result.js";
import { rolesInPlace } from "../../gate/verdict/in-place.js";
import { findRepository } from "../../repo/repository.js";
import { baseCommit, snapshotOfCommit } from "../../repo/snapshot.js";
import { Workspace } from "../../repo/workspace.js";
import type { Prepared, Resources } from "../../run/job.js";
import type { GateOptions } from "./options.js";

/** A run of one trial, whose patch is what the working tree already holds. */
export async function prepare(
  _title: string,
  options: GateOptions,
  { onEnd }: Resources,
): Promise<Prepared<GateOptions>> {
  const { check = [], base = "HEAD", summary, cwd, ...rest } = options;
  const { mustPass, newTests, allow, maxDiffLines, preserveApi, ...shared } = rest;
  const checks = [check].flat();
  if (checks.length === 0)
    throw usageError('Nothing would judge the changes. Give a check, such as --check "npm test".');
  const workspace = new Workspace(await findRepository(cwd ?? process.cwd()), { checks });
  onEnd(() => workspace.dispose());
  const { trees, repository } = workspace;
  const [commit, tree] = await Promise.all([baseCommit(trees, base), workspace.snapshot()]);
  const baseTree = await snapshotOfCommit(trees, commit, tree);

  const { actor, judge } = rolesInPlace(workspace, { baseTree, tree }, () => rulesOf(options));
  const critic = allOf(judge, ...limitCritics(trees, options, async () => baseTree));
  const identity = [
    "gate",
    repository.root,
    baseTree,
    tree,
    checks,
    mustPass,
    newTests,
    allow,
    maxDiffLines,
    preserveApi,
  ];
  return {
    options: {
      ...shared,
      actor,
      critic: defineCritic(critic, { identity }),
      strategy: "single",
      budget: { trials: 1 },
      lessons: false,
    },
    async after(result) {
      const report = reportOn(result);
      try {
        if (summary) appendFileSync(summary, markdownSummary({ ...result, report } as FixResult));
        return { report };
      } catch (error) {
        return { report, error: `The summary could not be written: ${messageOf(error)}` };
      }
    },
  };
}

export function completeFlags({
  summary = process.env.GITHUB_STEP_SUMMARY || undefined,
}: GateOptions): object {
  return { summary };
}

export const needsModel = (): boolean => false;

export const changesNothing = true;

export const isOnlyVerdict = true;

/** The changes are the user's own, so they are not printed back. */
export const format = (): string => "";

export const report = evidenceLines;
