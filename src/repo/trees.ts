import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, gitBytes, nulSeparated } from "./git.js";
import { makeGitFolder } from "./git-folder.js";
import type { Repository, RepositoryFolders } from "./repository.js";

export interface TreeFile {
  mode: string;
  blob: string;
}

export interface Change {
  path: string;
  /** Undefined where there is no file. */
  before?: TreeFile;
  after?: TreeFile;
}

/** A file to put into a tree or, where there is no `file`, to take out. */
export interface Amendment {
  path: string;
  file?: TreeFile;
}

interface Call {
  input?: string | Buffer;
  /** Default: the user's. */
  workTree?: string;
  index?: string;
  /** Writes objects to the temporary folder. */
  isTemporary?: boolean;
}

let indexes = 0;

/**
 * States of the user's files, as git trees. They are kept in a git folder of our own that borrows
 * the user's objects, so a resumed run finds them and the user's objects are never added to.
 */
export class Trees<Place extends RepositoryFolders = Repository> {
  readonly gitDir: string;
  /** The folders of objects that a tree may need, besides the user's. */
  readonly objectFolders: string[];

  /** `temporary` holds what is not to outlast the run: the content of LFS and other filtered files. */
  constructor(
    readonly repository: Place,
    readonly temporary?: string,
  ) {
    this.gitDir = join(repository.dataFolder, "git");
    if (!existsSync(join(this.gitDir, "HEAD")))
      makeGitFolder(this.gitDir, repository.objectFormat, ["../../../objects"]);
    this.objectFolders = [join(this.gitDir, "objects")];
    if (!temporary) return;
    mkdirSync(join(temporary, "objects"));
    this.objectFolders.push(join(temporary, "objects"));
  }

  bytes(args: string[], call: Call = {}): Promise<Buffer> {
    const { input, workTree = this.repository.root, index, isTemporary } = call;
    const [main, other] = isTemporary ? this.objectFolders.toReversed() : this.objectFolders;
    const env = {
      GIT_DIR: this.gitDir,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: index,
      GIT_OBJECT_DIRECTORY: main,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: other && JSON.stringify(other),
    };
    return gitBytes(args, { cwd: workTree, env, input });
  }

  async text(args: string[], call?: Call): Promise<string> {
    return `${await this.bytes(args, call)}`.replace(/\n$/, "");
  }

  /** Gives `work` the path of an index file that is its own. */
  async withIndex<T>(work: (index: string) => Promise<T>): Promise<T> {
    const index = join(this.gitDir, `index-${process.pid}-${indexes++}`);
    try {
      return await work(index);
    } finally {
      rmSync(index, { force: true });
    }
  }

  async updateIndex(flags: string[], entries: readonly string[], call: Call): Promise<void> {
    if (entries.length > 0)
      await this.bytes(["update-index", "-z", ...flags], { ...call, input: nulSeparated(entries) });
  }

  writeTree(index: string): Promise<string> {
    return this.text(["write-tree", "--missing-ok"], { index });
  }

  async amend(tree: string, files: readonly Amendment[]): Promise<string> {
    if (files.length === 0) return tree;
    const lines = files.map(
      ({ path, file }) => `${file?.mode ?? 0} ${file?.blob ?? "0".repeat(tree.length)}\t${path}`,
    );
    return this.withIndex(async (index) => {
      await this.text(["read-tree", tree], { index });
      await this.updateIndex(["--index-info"], lines, { index });
      return this.writeTree(index);
    });
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const output = await this.text(["diff-tree", "-r", "-z", "--no-renames", from, to]);
    return Array.from(
      output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)/g),
      ([, oldMode = "", newMode = "", oldBlob = "", newBlob = "", path = ""]) => ({
        path,
        before: Number(oldMode) ? { mode: oldMode, blob: oldBlob } : undefined,
        after: Number(newMode) ? { mode: newMode, blob: newBlob } : undefined,
      }),
    );
  }

  diff(from: string, to: string, flags = ["--binary"]): Promise<Buffer> {
    return this.bytes(["diff-tree", "-r", "-p", ...flags, "--no-renames", from, to]);
  }

  async linesChanged(from: string, to: string): Promise<number> {
    const stats = await this.text(["diff-tree", "-r", "--numstat", "--no-renames", from, to]);
    const counts = [...stats.matchAll(/^(\d+)\t(\d+)/gm)];
    return counts.reduce((sum, [, added, removed]) => sum + Number(added) + Number(removed), 0);
  }

  async files(tree: string): Promise<string[]> {
    return entriesOf(await this.text(["ls-tree", "-r", "-z", "--name-only", "--full-tree", tree]));
  }

  /** The text files of `tree` that contain `text`. */
  async filesContaining(tree: string, text: string): Promise<string[]> {
    // It exits 1 if there are none.
    const found = await this.text(["grep", "-lzIF", "-e", text, tree]).catch(() => "");
    return entriesOf(found).map((entry) => entry.slice(tree.length + 1));
  }

  /** `name` is a blob's id, or `tree:path`. */
  read(name: string): Promise<Buffer> {
    return this.bytes(["cat-file", "blob", name]);
  }

  /** The size of each of these blobs that we have. */
  async sizes(blobs: readonly string[]): Promise<Map<string, number>> {
    const input = `${blobs.join("\n")}\n`;
    const listed = await this.text(["cat-file", "--batch-check"], { input });
    return new Map(
      Array.from(listed.matchAll(/^(\w+) blob (\d+)$/gm), ([, blob = "", size]) => [
        blob,
        Number(size),
      ]),
    );
  }

  /** The content of each blob of at most `maxBytes`. */
  async readAll(blobs: readonly string[], maxBytes: number): Promise<Map<string, Buffer>> {
    const small = [...(await this.sizes(blobs))].filter(([, size]) => size <= maxBytes);
    const input = small.map(([blob]) => `${blob}\n`).join("");
    const output = await this.bytes(["cat-file", "--batch"], { input });
    let end = -1;
    return new Map(
      small.map(([blob, size]) => {
        const start = output.indexOf("\n", end + 1) + 1;
        end = start + size;
        return [blob, output.subarray(start, end)];
      }),
    );
  }

  write(input: string | Buffer): Promise<string> {
    return this.text(["hash-object", "-w", "--stdin"], { input });
  }

  /** Undefined if the two sides changed the same lines, or the file is binary. */
  merge(ours: Buffer, base: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
    const paths = [ours, base, theirs].map((bytes, index) => {
      const path = join(this.temporary ?? this.gitDir, `merge-${index}`);
      writeFileSync(path, bytes);
      return path;
    });
    return this.bytes(["merge-file", "--stdout", ...paths]).catch(() => undefined);
  }
}
