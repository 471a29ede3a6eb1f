// Where local models keep what they have read: a folder for each scope, which only its owner can open.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hash } from "../../core/hash.js";
import { cacheFolder } from "../../system/cache-folder.js";
import { isAlive, thisProcess } from "../../system/owner.js";

/** For all scopes and models together. */
export const MAX_PREFIX_BYTES = 2e9;
const MAX_UNUSED_MS = 7 * 24 * 3600 * 1000;
/** Ends the name of a file that serves one process. */
const TEMPORARY = /^(.*)\+[\w-]+\.tmp$/;

export const prefixFolder = (scope: string): string => cacheFolder("prefixes", hash(scope));

export function forgetPrefixes(scope: string): Promise<void> {
  return rm(prefixFolder(scope), { recursive: true, force: true, maxRetries: 3 });
}

let temporaries: Set<string> | undefined;

/** An empty file that goes when this process does. Throws if the scope has been forgotten. */
export async function temporaryFile(scope: string): Promise<string> {
  if (!temporaries)
    process.once("exit", () => {
      for (const path of temporaries ?? []) rmSync(path, { force: true });
    });
  const name = `${encodeURIComponent(thisProcess())}+${randomUUID()}.tmp`;
  const path = join(prefixFolder(scope), name);
  temporaries ??= new Set();
  await writeFile(path, "", { mode: 0o600, flag: "wx" });
  temporaries.add(path);
  return path;
}

export async function removeFile(path: string): Promise<void> {
  temporaries?.delete(path);
  await rm(path, { force: true }).catch(() => {});
}

/** Removes what a killed process left, what has long been unused, and the least used beyond the size. */
export async function prunePrefixes(maxBytes: number = MAX_PREFIX_BYTES): Promise<void> {
  const root = cacheFolder("prefixes");
  const files: { path: string; size: number; mtimeMs: number }[] = [];
  for (const scope of await readdir(root).catch(() => [])) {
    for (const name of await readdir(join(root, scope)).catch(() => [])) {
      const path = join(root, scope, name);
      const owner = TEMPORARY.exec(name)?.[1];
      const { size = 0, mtimeMs = 0 } = (await stat(path).catch(() => undefined)) ?? {};
      const isLeft = owner !== undefined && !isAlive(decodeURIComponent(owner));
      if (isLeft || Date.now() - mtimeMs > MAX_UNUSED_MS) await removeFile(path);
      else files.push({ path, size, mtimeMs });
    }
  }
  let total = 0;
  for (const { path, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    if (total + size > maxBytes) await removeFile(path);
    else total += size;
  }
}
