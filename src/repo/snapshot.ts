// The user's files as a tree, with the bytes that they have on disk.
import { cpSync, existsSync, mkdtempSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { entriesOf, git, nulSeparated } from "./git.js";
import { statsOf } from "./paths.js";
import type { RepositoryFolders } from "./repository.js";
import type { Trees } from "./trees.js";

export const LIST_FILES = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
export const ADD = ["--add", "--remove", "--replace", "--stdin"];

/** What running tests leaves behind, in a repository that does not ignore it. */
export function isTestCache(path: string): boolean {
  return /(^|\/)(__pycache__|\.pytest_cache|\.reflexion)\//.test(path);
}

/** The user's files by how git lists them. A submodule or a nested repository is a folder. */
export async function listFiles(root: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders: string[] = [];
  for (const path of new Set(entriesOf(await git(LIST_FILES, { cwd: root })))) {
    const stats = isTestCache(path) ? undefined : statsOf(`${root}/${path}`);
    if (stats && !stats.isDirectory()) files.push(path);
    else if (stats && existsSync(join(root, path, ".git"))) folders.push(path);
  }
  return { files, folders };
}

/** Those that LFS or another filter keeps out of git's objects: they may be huge, or secret. */
async function filteredFiles(root: string): Promise<Set<string>> {
  const listed = await git([...LIST_FILES, "--", ":(exclude,attr:!filter)"], { cwd: root });
  return new Set(entriesOf(listed));
}

/** Git tells a file that changed within a second of being recorded by the index's own time. */
function copyIndex(from: string, to: string): void {
  if (existsSync(from)) cpSync(from, to, { preserveTimestamps: true });
}

/** The user's state now, uncommitted and untracked files included. Unchanged files are not read again. */
export function snapshot(trees: Trees<RepositoryFolders>): Promise<string> {
  const { root } = trees.repository;
  const lastIndex = join(trees.gitDir, `index-of-${hash(root).slice(0, 16)}`);
  return trees.withIndex(async (index) => {
    copyIndex(lastIndex, index);
    const [{ files }, filtered, known] = await Promise.all([
      listFiles(root),
      filteredFiles(root),
      trees.text(["ls-files", "-z"], { index }),
    ]);
    const present = new Set(files);
    const gone = entriesOf(known).filter((path) => !present.has(path));
    const [plain, special] = [false, true].map((wanted) =>
      files.filter((path) => filtered.has(path) === wanted),
    ) as [string[], string[]];
    await trees.updateIndex(["--force-remove", "--stdin"], gone, { index });
    await trees.updateIndex(ADD, plain, { index });
    await trees.updateIndex(["--info-only", ...ADD], special, { index });
    const tree = await trees.writeTree(index);
    if (existsSync(index)) renameSync(index, lastIndex);
    if (trees.temporary && special.length > 0)
      await trees.withIndex((other) =>
        trees.updateIndex(ADD, special, { index: other, isTemporary: true }),
      );
    return tree;
  });
}

/** An earlier snapshot that can be read whole: a filtered file whose old content is gone is as in `now`. */
export async function withKnownContent(
  trees: Trees,
  earlier: string,
  now: string,
): Promise<string> {
  const changes = await trees.changes(earlier, now);
  const known = await trees.sizes(changes.flatMap(({ before }) => before?.blob ?? []));
  return trees.amend(
    earlier,
    changes.flatMap(({ path, before, after }) =>
      before && !known.has(before.blob) ? { path, file: after } : [],
    ),
  );
}

/** The last commit that `ref` and HEAD share, so that what `ref` has gained since is not missed in the patch. */
export async function baseCommit({ repository }: Trees, ref: string): Promise<string | undefined> {
  const { root: cwd, head } = repository;
  if (ref === "HEAD") return head;
  const verify = ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`];
  const commit = await git(verify, { cwd }).catch(() => {
    throw usageError(
      `The base ${JSON.stringify(ref)} is no commit of this repository. Check its name; in a shallow clone, fetch it first.`,
    );
  });
  return git(["merge-base", commit, "HEAD"], { cwd }).catch(() => commit);
}

/** What `snapshot` would give if `commit` were checked out. `now` is the snapshot of the files as they are. */
export async function snapshotOfCommit(
  trees: Trees,
  commit: string | undefined,
  now: string,
): Promise<string> {
  if (!commit) return trees.text(["mktree"]);
  const cwd = trees.repository.root;
  const workTree = mkdtempSync(join(trees.temporary as string, "base-"));
  const differing = await trees.withIndex(async (index) => {
    // `git diff` refreshes the index that it is given.
    copyIndex(resolve(cwd, await git(["rev-parse", "--git-path", "index"], { cwd })), index);
    const theirs = async (args: string[], input?: string): Promise<string[]> =>
      entriesOf(
        await git(["-c", "core.splitIndex=false", ...args], {
          cwd,
          env: { GIT_INDEX_FILE: index },
          input,
        }),
      );
    const diff = ["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules", commit, "--"];
    const paths = [
      ...(await theirs(diff)),
      ...(await theirs(["ls-files", "-z", "--others", "--exclude-standard"])),
    ].filter((path) => !path.endsWith("/") && !isTestCache(path));
    await theirs(["read-tree", commit]);
    const committed = new Set(await theirs(["ls-files", "-z"]));
    const old = nulSeparated(paths.filter((path) => committed.has(path)));
    await theirs(["checkout-index", "-fz", "--stdin", `--prefix=${workTree}/`], old);
    return paths;
  });
  return trees.withIndex(async (index) => {
    await trees.text(["read-tree", now], { index });
    await trees.updateIndex(["--force-remove", "--stdin"], differing, { index });
    const old = differing.filter((path) => statsOf(join(workTree, path))?.isDirectory() === false);
    await trees.updateIndex(ADD, old, { index, workTree, isTemporary: true });
    return trees.writeTree(index);
  });
}
