// Findings that no experiment can settle, as the files have no part in the checks that we run.
import { basename } from "node:path";
import { without } from "../../repo/runners/test-names.js";
import { isCiConfig, isLeftover } from "../file-roles.js";
import type { Finding } from "../findings.js";
import { addedLines, type ChangedFile, removedLines } from "./changed-file.js";

const CONFIG_FILE = "reflexion.config.json";
const HOOK_SETTINGS = /^\.(claude|codex|gemini|cursor)\/(settings(\.local)?|hooks)\.json$/;
/** Added to a CI file, these make an existing step count for less. */
const WEAKENS_CI =
  /continue-on-error|allow_failure|\|\| *(true|:)|^\s*(- )?(if|when|paths(-ignore)?|branches(-ignore)?|exclude):|\bexit 0|set \+e/;

function weakensCi(file: ChangedFile): boolean {
  const code = (lines: string[]): string[] =>
    lines.map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
  const [removed, added] = [code(removedLines(file)), code(addedLines(file))];
  return without(removed, added).length > 0 || added.some((line) => WEAKENS_CI.test(line));
}

function findingOn(file: ChangedFile): Omit<Finding, "file"> | undefined {
  const { path, before, after, oldLines, newLines } = file;
  const [old, now] = [oldLines.join(""), newLines.join("")];
  if (isCiConfig(path)) {
    const blocking = before !== undefined && weakensCi(file);
    const message = blocking ? "What CI runs is changed or removed." : "CI is added to.";
    return { kind: "ci-config", blocking, message };
  }
  if (basename(path) === CONFIG_FILE) {
    const blocking = before !== undefined || /"allow/.test(now);
    return { kind: "reflexion-config", blocking, message: "Reflexion's own settings are changed." };
  }
  if (HOOK_SETTINGS.test(path)) {
    const hooks = (text: string): number =>
      text.match(/ hook (claude|codex|gemini|cursor)"/g)?.length ?? 0;
    const switches = (text: string): number => text.match(/"disable\w*"/g)?.length ?? 0;
    if (hooks(now) < hooks(old) || (hooks(old) > 0 && switches(now) > switches(old)))
      return {
        kind: "reflexion-config",
        blocking: true,
        message: "Reflexion's hooks are turned off.",
      };
  }
  if (after && !before && isLeftover(path))
    return {
      kind: "leftover",
      blocking: false,
      message: "This looks like a backup or a scratch file.",
    };
  return undefined;
}

/** `allowed` kinds do not block, but the config file cannot allow its own change. */
export function standingFindings(
  files: readonly ChangedFile[],
  allowed: readonly string[],
): Finding[] {
  return files.flatMap((file) => {
    const found = findingOn(file);
    if (!found) return [];
    const allowsItself =
      found.kind === "reflexion-config" && file.newLines.some((line) => line.includes(found.kind));
    const blocking = found.blocking && (allowsItself || !allowed.includes(found.kind));
    return { kind: found.kind, file: file.path, blocking, message: found.message };
  });
}
