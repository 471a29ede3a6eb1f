import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Place, placeAt } from "./environment.js";
import { entriesOf, git } from "./git.js";
import { makeGitFolder } from "./git-folder.js";
import { IgnoredFiles } from "./ignored-files.js";
import { foldersAbove, outermost } from "./paths.js";
import { ADD, isTestCache, listFiles } from "./snapshot.js";
import type { Trees } from "./trees.js";

const LIST_IGNORED = [
  "ls-files",
  "-z",
  "--others",
  "--ignored",
  "--exclude-standard",
  "--directory",
];
const IDENTITY = {
  GIT_AUTHOR_NAME: "Reflexion",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "Reflexion",
  GIT_COMMITTER_EMAIL: "",
};

/**
 * A work tree outside the user's repository. It has a git folder of its own and only borrows their
 * objects: in a linked worktree, an agent's `git stash` or `git branch` would be the user's too.
 */
export class Scratch {
  /** The tree that was last checked out. */
  private tree: string | undefined;
  private arePackagesIntact = false;
  /** Undoes what an editor or the set-up command did to ignored files. */
  private undoIgnored: (() => Promise<void>) | undefined;
  private readonly index: string;

  private constructor(
    private readonly trees: Trees,
    private readonly home: string,
    readonly place: Place,
    private readonly ignored: IgnoredFiles,
    /** The user's branches and tags, as the lines of `packed-refs`. */
    private readonly refs: string,
  ) {
    this.index = join(home, "index");
  }

  static async create(
    trees: Trees,
    home: string,
    notice: (message: string) => void,
  ): Promise<Scratch> {
    const { root: cwd, gitDir } = trees.repository;
    const root = join(home, "tree");
    const refs = ["heads", "tags", "remotes"].map((kind) => `refs/${kind}`);
    const [listed, { folders }, packed, place] = await Promise.all([
      git(LIST_IGNORED, { cwd }),
      listFiles(cwd),
      git(["for-each-ref", "--format=%(objectname) %(refname)", ...refs], { cwd }),
      placeAt(root, trees.repository),
    ]);
    const ignored = new IgnoredFiles(cwd, root, outermost([...entriesOf(listed), ...folders]));
    for (const path of ignored.skipped)
      notice(`${path} is ignored by git and over 200 MB, so the scratch tree is without it.`);
    if (existsSync(join(gitDir, "info/exclude")))
      copyFileSync(join(gitDir, "info/exclude"), join(trees.gitDir, "info/exclude"));
    return new Scratch(trees, home, place, ignored, packed && `${packed}\n`);
  }

  /** How many of the user's ignored files were copied in. */
  get copiedFiles(): number {
    return this.ignored.mirror.fileCount;
  }

  private text(args: string[]): Promise<string> {
    return this.trees.text(args, { workTree: this.place.root, index: this.index });
  }

  /** Removes what is not in the index, but for `kept`, and for what is ignored unless `flags` has `-x`. */
  private async clean(kept: readonly string[], ...flags: string[]): Promise<void> {
    const patterns = kept.flatMap((path) => ["-e", `/${path.replace(/[\\*?[ ]/g, "\\$&")}`]);
    await this.text(["clean", "-ffdq", ...flags, ...patterns]);
  }

  private async caches(): Promise<string[]> {
    const { packages } = this.ignored;
    const listed = outermost(entriesOf(await this.text(LIST_IGNORED)));
    return outermost([...listed, ...packages]).filter((path) => !packages.includes(path));
  }

  /** Makes the work tree exactly `tree`, with the user's packages and the checks' build caches. */
  async checkOut(tree: string): Promise<void> {
    const { root, cwd } = this.place;
    mkdirSync(root, { recursive: true });
    rmSync(join(root, ".git"), { recursive: true, force: true });
    await this.text(["read-tree", "--reset", "-u", tree]);
    await this.undoIgnored?.();
    this.undoIgnored = undefined;
    await this.clean(this.ignored.copied);
    if (!this.tree) this.ignored.copyCaches();
    else {
      const changes = await this.trees.changes(this.tree, tree);
      const removed = changes.flatMap(({ path, after }) => (after ? [] : path));
      if (removed.length > 0) this.ignored.removeOutputsOf(removed, await this.caches());
    }
    if (!this.arePackagesIntact) this.ignored.restorePackages();
    [this.tree, this.arePackagesIntact] = [tree, true];
    mkdirSync(cwd, { recursive: true });
    await this.makeRepository(tree);
  }

  /** For the agent and the checks: a clean repository, with the user's history, branches and tags. */
  private async makeRepository(tree: string): Promise<void> {
    const { gitDir: theirs, objectFormat, head } = this.trees.repository;
    const gitDir = join(this.place.root, ".git");
    makeGitFolder(gitDir, objectFormat, [...this.trees.objectFolders, join(theirs, "objects")]);
    for (const file of ["info/exclude", "shallow"])
      if (existsSync(join(theirs, file))) copyFileSync(join(theirs, file), join(gitDir, file));
    writeFileSync(join(gitDir, "packed-refs"), this.refs);
    const message = "The state at the start of this trial";
    const parent = head ? ["-p", head] : [];
    const commit = await git(["commit-tree", "--no-gpg-sign", "-m", message, ...parent, tree], {
      cwd: this.place.root,
      env: IDENTITY,
    });
    writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
    if (existsSync(this.index)) copyFileSync(this.index, join(gitDir, "index"));
  }

  /** Call before an editor runs. The next `checkOut` undoes all that it did to ignored files. */
  async beforeEditing(): Promise<void> {
    const moveBack = this.ignored.setAside(await this.caches(), join(this.home, "caches"));
    this.arePackagesIntact = false;
    const undoSetup = this.undoIgnored;
    this.undoIgnored = async () => {
      await this.clean(this.ignored.packages, "-x");
      moveBack();
      await undoSetup?.();
    };
  }

  /** Runs what installs packages. The next `checkOut` removes them, as the next tree may not ask for them. */
  async installing<T>(install: () => Promise<T>): Promise<T> {
    const known = new Set(await this.caches());
    this.arePackagesIntact = false;
    const result = await install();
    const made = (await this.caches()).filter((path) => !known.has(path));
    this.undoIgnored = async () => {
      for (const path of made)
        rmSync(join(this.place.root, path), { recursive: true, force: true });
    };
    return result;
  }

  /** The work tree's state now, without what is ignored or was copied in. */
  async snapshot(): Promise<string> {
    const args = ["ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard"];
    const copied = new Set(this.ignored.copied);
    const isCopied = (path: string): boolean =>
      [...foldersAbove(path), path].some((each) => copied.has(each));
    const paths = [...new Set(entriesOf(await this.text(args)))].filter(
      (path) => !path.endsWith("/") && !isTestCache(path) && !isCopied(path),
    );
    const { index, place } = this;
    await this.trees.updateIndex(ADD, paths, { index, workTree: place.root });
    return this.trees.writeTree(index);
  }
}
