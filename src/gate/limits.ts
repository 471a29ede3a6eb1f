import type { Context, Critic } from "../core/roles.js";
import { plural } from "../core/text.js";
import type { Trees } from "../repo/trees.js";
import type { Patch, PatchState } from "../repo/workspace.js";
import { isTestFile } from "./file-roles.js";
import type { PatchOptions } from "./options.js";

export type PatchCritic = Critic<string, Patch>;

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
