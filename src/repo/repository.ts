import { realpathSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { git } from "./git.js";

/** The user's repository. Until a patch is applied, nothing in it is written but `dataFolder`. */
export interface RepositoryFolders {
  root: string;
  /** The user's working directory, relative to the root. Checks and agents run there. */
  folder: string;
  gitDir: string;
  /** Where we keep recorded states, results of checks and patches: `.git/reflexion`. */
  dataFolder: string;
  objectFormat: string;
  /** Undefined before the first commit. */
  head: string | undefined;
}

export interface Repository extends RepositoryFolders {
  /** The scope of its lessons: the same in every clone of one remote. */
  scope: string;
}

export async function findFolders(cwd: string): Promise<RepositoryFolders> {
  const found = await git(
    [
      "rev-parse",
      "--show-toplevel",
      "--git-common-dir",
      "--show-object-format",
      "--revs-only",
      "HEAD",
    ],
    { cwd },
  ).catch((error: unknown) => {
    const outside = /not a git repository/i.test(messageOf(error));
    throw usageError(
      outside
        ? `${cwd} is not in a git repository. Run this inside one, or make one with \`git init\`.`
        : messageOf(error),
    );
  });
  const [top = "", common = "", objectFormat = "", head] = found.split("\n");
  const [root, gitDir] = [realpathSync(top), realpathSync(resolve(cwd, common))];
  return {
    root,
    folder: relative(root, realpathSync(cwd)),
    gitDir,
    dataFolder: join(gitDir, "reflexion"),
    objectFormat,
    head,
  };
}

export async function findRepository(cwd: string): Promise<Repository> {
  const [folders, url] = await Promise.all([
    findFolders(cwd),
    git(["config", "remote.origin.url"], { cwd }).catch(() => undefined),
  ]);
  const remote = url?.replace(/^(\w+:\/\/)?([^@/]*@)?|\.git$/g, "").replace(":", "/");
  const { root, gitDir } = folders;
  const scope = `repo:${basename(remote ?? root).slice(0, 80)}-${hash(remote ?? gitDir).slice(0, 8)}`;
  return { ...folders, scope };
}
