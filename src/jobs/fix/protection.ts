// In `fix`, what the editor may not change is put back before the patch is judged.

import { gainsTests } from "../../gate/audit/assertions.js";
import { type ChangedFile, changedFiles } from "../../gate/audit/changed-file.js";
import { hasMixedSettings, withOldSettings } from "../../gate/audit/settings.js";
import { withText } from "../../gate/audit/suspect.js";
import {
  isExpectedFile,
  isRunnerConfig,
  isRunnerSetup,
  isTestFile,
  matcher,
  type PathTest,
} from "../../gate/file-roles.js";
import type { Amendment, Trees } from "../../repo/trees.js";

export interface Guard {
  globs: string[];
  /** The kinds of finding that the user allows, whose files are not protected. */
  allowed: readonly string[];
  /** Those that the checks run. */
  scripts: string[];
}

/** As in .gitignore, a folder stands for all that is in it, and a bare name for one at any depth. */
function matcherOfGlobs(globs: readonly string[]): PathTest {
  return matcher(
    globs
      .map((glob) => glob.replace(/^\.?\/|\/$/g, ""))
      .flatMap((glob) => [glob, `${glob}/**`, ...(glob.includes("/") ? [] : [`**/${glob}`])]),
  );
}

/** Whether the existing tests in this file may not be changed. */
export function isProtectedTest(path: string, { allowed, scripts }: Guard): boolean {
  const kinds = isExpectedFile(path) ? ["expected-file"] : ["test-edit", "removed-test", "skip"];
  return (
    (isTestFile(path) || scripts.includes(path)) && !kinds.some((kind) => allowed.includes(kind))
  );
}

function isProtected(file: ChangedFile, guard: Guard): boolean {
  const { path, before } = file;
  if (isRunnerSetup(path)) return !guard.allowed.includes("test-setup");
  if (isRunnerConfig(path)) return !guard.allowed.includes("checker-config");
  return (
    Boolean(before) && isProtectedTest(path, guard) && (isExpectedFile(path) || !gainsTests(file))
  );
}

/** Undoes the changes to what is protected. Gives the tree without them, and their paths. */
export async function protect(
  trees: Trees,
  base: string,
  tree: string,
  guard: Guard,
): Promise<{ tree: string; restored: string[] }> {
  const isNamed = matcherOfGlobs(guard.globs);
  const undone: Amendment[] = [];
  for (const file of await changedFiles(trees, base, tree)) {
    const { path, before, oldLines, newLines } = file;
    if (isNamed(path) || isProtected(file, guard)) undone.push({ path, file: before });
    else if (hasMixedSettings(path) && !guard.allowed.includes("checker-config")) {
      const text = withOldSettings(path, oldLines.join(""), newLines.join(""), "runners");
      if (text !== undefined) undone.push(text ? await withText(trees, file, text) : { path });
    }
  }
  return { tree: await trees.amend(tree, undone), restored: undone.map(({ path }) => path) };
}
