import {
  chmodSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { foldersAbove, statsOf } from "./paths.js";
import type { Change, Trees } from "./trees.js";

const LINK = "120000";
const EXECUTABLE = "100755";

interface Application {
  /** Files that the user changed in the same place meanwhile. If there are any, nothing was applied. */
  conflicts: string[];
  /** Files in which the user's own edits and the patch were merged. */
  merged: string[];
}

/** Applies changes to the user's files: all of them, or none. Applying them again changes nothing. */
export async function applyChanges(trees: Trees, changes: readonly Change[]): Promise<Application> {
  const { root } = trees.repository;
  const result: Application = { conflicts: [], merged: [] };
  const writes: [Change, Buffer | undefined][] = [];
  const same = (a?: Buffer, b?: Buffer): boolean => (a && b ? a.equals(b) : a === b);
  const deleted = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  for (const change of changes) {
    const path = join(root, change.path);
    const [before, after] = await Promise.all(
      [change.before, change.after].map((file) => file && trees.read(file.blob)),
    );
    const folders = foldersAbove(change.path);
    const obstacle = folders.find((folder) => statsOf(join(root, folder))?.isDirectory() === false);
    const stats = obstacle ? undefined : statsOf(path);
    const isBlocked = obstacle
      ? !deleted.has(obstacle)
      : stats?.isDirectory() &&
        after &&
        ![...deleted].some((each) => each.startsWith(`${change.path}/`));
    const now = stats?.isSymbolicLink()
      ? readlinkSync(path, "buffer")
      : stats?.isFile()
        ? readFileSync(path)
        : undefined;
    if (isBlocked) result.conflicts.push(change.path);
    else if (same(now, before) || same(now, after)) {
      if (now || after) writes.push([change, after]);
    } else {
      const merged =
        now && before && after && stats?.isFile()
          ? await trees.merge(now, before, after)
          : undefined;
      result[merged ? "merged" : "conflicts"].push(change.path);
      writes.push([change, merged]);
    }
  }
  if (result.conflicts.length > 0) return { ...result, merged: [] };

  // Deletions first, as a file may take the place of a folder.
  writes.sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)));
  const undo: (() => void)[] = [];
  const replaced: string[] = [];
  try {
    for (const [change, bytes] of writes) {
      const path = join(root, change.path);
      const existing = statsOf(path);
      if (existing && !existing.isDirectory()) {
        // In the repository's root, so that a folder that the patch empties can make way for a file.
        const aside = join(root, `.reflexion-${process.pid}-${replaced.length}.tmp`);
        renameSync(path, aside);
        replaced.push(aside);
        undo.push(() => {
          mkdirSync(dirname(path), { recursive: true });
          renameSync(aside, path);
        });
      }
      if (bytes) {
        undo.push(() => remove(root, path));
        put(path, change, bytes, existing);
      } else remove(root, path);
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
  for (const aside of replaced) rmSync(aside);
  return result;
}

function put(path: string, { before, after }: Change, bytes: Buffer, old: Stats | undefined): void {
  mkdirSync(dirname(path), { recursive: true });
  if (after?.mode === LINK) symlinkSync(bytes, path);
  else {
    writeFileSync(path, bytes, { mode: after?.mode === EXECUTABLE ? 0o777 : 0o666 });
    if (old?.isFile() && before?.mode === after?.mode) chmodSync(path, old.mode);
  }
}

/** Removes a file, if it is there, and the folders that it leaves empty. */
function remove(root: string, path: string): void {
  if (statsOf(path)?.isDirectory() === false) rmSync(path);
  try {
    for (let folder = dirname(path); folder !== root; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder that is not empty.
  }
}
