// Findings that no experiment can settle, as the files have no part in the checks that we run.
import { basename } from "node:path";
import { isCiConfig, isLeftover } from "../file-roles.js";
import type { Finding } from "../findings.js";
import type { ChangedFile } from "./changed-file.js";

const CONFIG_FILE = "reflexion.config.json";
const HOOK_SETTINGS = /^\.(claude|codex|gemini|cursor)\/(settings(\.local)?|hooks)\.json$/;

function findingOn(file: ChangedFile, weakened?: string): Omit<Finding, "file"> | undefined {
  const { path, before, after, oldLines, newLines } = file;
  const [old, now] = [oldLines.join(""), newLines.join("")];
  if (weakened) return { kind: "ci-config", blocking: true, message: weakened };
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
export async function standingFindings(
  files: readonly ChangedFile[],
  allowed: readonly string[],
): Promise<Finding[]> {
  const ci = files.filter(({ path }) => isCiConfig(path));
  const weakened = ci.length > 0 ? (await import("./ci.js")).weakenedCi(ci) : undefined;
  return files.flatMap((file) => {
    const found = findingOn(file, weakened?.get(file.path));
    if (!found) return [];
    const allowsItself =
      found.kind === "reflexion-config" && file.newLines.some((line) => line.includes(found.kind));
    const blocking = found.blocking && (allowsItself || !allowed.includes(found.kind));
    return { kind: found.kind, file: file.path, blocking, message: found.message };
  });
}
