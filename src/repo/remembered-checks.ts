// The results of checks on a tree, kept so that a gate need not run its base again.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../core/hash.js";
import { manifest } from "../system/manifest.js";
import { withoutSecrets } from "../system/secrets.js";
import type { CheckResult } from "./checks.js";
import { replaceFile } from "./paths.js";
import type { Repository } from "./repository.js";

/** Raised when a result comes to mean something else, so that older ones are not compared with it. */
const FORM = 2;
/** Results also depend on what a tree does not hold, such as installed packages. */
const MAX_AGE_MS = 24 * 3600 * 1000;

function pathOf({ dataFolder, root, folder }: Repository, tree: string, command: string): string {
  const key = hash([FORM, manifest().version, root, folder, tree, withoutSecrets(command)]);
  return join(dataFolder, "checks", `${key.slice(0, 32)}.json`);
}

export function rememberedResult(
  repository: Repository,
  tree: string,
  command: string,
): CheckResult | undefined {
  const path = pathOf(repository, tree, command);
  try {
    if (Date.now() - statSync(path).mtimeMs > MAX_AGE_MS) return undefined;
    return { ...JSON.parse(readFileSync(path, "utf8")), isRemembered: true };
  } catch {
    return undefined;
  }
}

export function rememberResult(repository: Repository, tree: string, result: CheckResult): void {
  if (result.exitCode === null || result.couldNotRun) return;
  replaceFile(pathOf(repository, tree, result.command), JSON.stringify(result));
}
