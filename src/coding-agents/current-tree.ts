import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../core/hash.js";
import { entriesOf, git } from "../repo/git.js";
import { replaceFile, statsOf } from "../repo/paths.js";
import type { RepositoryFolders } from "../repo/repository.js";
import { LIST_FILES, snapshot } from "../repo/snapshot.js";
import { Trees } from "../repo/trees.js";

/** A file that changed this recently could change again and keep its times, on a disk with a coarse clock. */
const RECENT_MS = 2000;

/** As `snapshot`, with one call of git in place of six if no file has been touched since the last time. */
export async function currentTree(repository: RepositoryFolders): Promise<string> {
  const { root } = repository;
  const trees = new Trees(repository);
  let latest = 0;
  const stamps = entriesOf(await git(LIST_FILES, { cwd: root })).map((path) => {
    const { ino, size, ctimeMs = 0 } = statsOf(`${root}/${path}`) ?? {};
    latest = Math.max(latest, ctimeMs);
    return `${path}\0${ino} ${size} ${ctimeMs}\0`;
  });
  const isSettled = Date.now() - latest > RECENT_MS;
  const now = stamps.join("");
  // Named as an index is, so that it is removed when old objects are.
  const path = join(trees.gitDir, `index-of-${hash(root).slice(0, 16)}-stamps`);
  const last = existsSync(path) ? readFileSync(path, "utf8") : "";
  const [known = ""] = last.split("\n", 1);
  if (last === `${known}\n${now}`) return known;
  const tree = await snapshot(trees);
  if (isSettled) replaceFile(path, `${tree}\n${now}`);
  return tree;
}
