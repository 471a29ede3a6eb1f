import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Mirror } from "./mirror.js";
import { foldersAbove, statsOf } from "./paths.js";

const MAX_OTHER_BYTES = 200 * 1024 * 1024;
/** Caches that would be stale, and our own store. */
const NEVER = /(^|\/)(__pycache__|\.pytest_cache|\.mypy_cache|\.reflexion)(\/|$)/;

function isLargerThan(path: string, bytes: number): boolean {
  let left = bytes;
  const pending = [path];
  for (let next = pending.pop(); next && left >= 0; next = pending.pop()) {
    const stats = lstatSync(next);
    left -= stats.size;
    if (stats.isDirectory()) for (const name of readdirSync(next)) pending.push(join(next, name));
  }
  return left < 0;
}

function isPackageFolder(path: string): boolean {
  return (
    /^(node_modules|vendor|\.yarn)$/.test(basename(path)) ||
    ["pyvenv.cfg", ".git"].some((mark) => existsSync(join(path, mark)))
  );
}

const stemOf = (path: string): string => basename(path).replace(/[.$].*/, "");
const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/**
 * The files of the scratch tree that git ignores, which start as copies of the user's. They are
 * copies because through links a check would write to the user's files, and a workspace package
 * would resolve to their unpatched code. All that is no package is taken for a build cache: what
 * checks do to it lasts, and what an agent does to it does not.
 */
export class IgnoredFiles {
  /** Installed packages and submodules. */
  readonly packages: string[] = [];
  /** Too large, and not known to be needed. */
  readonly skipped: string[] = [];
  private readonly caches: string[] = [];
  readonly mirror: Mirror;

  constructor(
    from: string,
    private readonly root: string,
    ignored: readonly string[],
  ) {
    this.mirror = new Mirror(from, root);
    for (const path of ignored.filter((each) => !NEVER.test(each))) {
      if (isPackageFolder(join(from, path))) this.packages.push(path);
      else if (isLargerThan(join(from, path), MAX_OTHER_BYTES)) this.skipped.push(path);
      else this.caches.push(path);
    }
  }

  /** All that came from the user's tree. */
  get copied(): string[] {
    return [...this.packages, ...this.caches];
  }

  /** A patch may have put a file or a link where one of the path's folders was. */
  private isReachable(path: string): boolean {
    return foldersAbove(path).every(
      (folder) => statsOf(join(this.root, folder))?.isDirectory() ?? true,
    );
  }

  copyCaches(): void {
    for (const path of this.caches) if (this.isReachable(path)) this.mirror.copy(path, false);
  }

  /** Copies them; later, undoes what was done to them. */
  restorePackages(): void {
    for (const path of this.packages) if (this.isReachable(path)) this.mirror.copy(path, true);
  }

  /** Moves `caches` to `folder`, and leaves copies. Gives the function that moves them back. */
  setAside(caches: readonly string[], folder: string): () => void {
    mkdirSync(folder, { recursive: true });
    for (const [index, path] of caches.entries()) {
      const [place, aside] = [join(this.root, path), join(folder, `${index}`)];
      renameSync(place, aside);
      try {
        if (!isLargerThan(aside, MAX_OTHER_BYTES))
          cpSync(aside, place, {
            recursive: true,
            preserveTimestamps: true,
            verbatimSymlinks: true,
          });
      } catch {
        remove(place); // It holds what cannot be copied, such as a socket.
      }
    }
    return () => {
      for (const [index, path] of caches.entries()) {
        if (!this.isReachable(path) || statsOf(join(this.root, path))) continue;
        mkdirSync(dirname(join(this.root, path)), { recursive: true });
        renameSync(join(folder, `${index}`), join(this.root, path));
      }
      remove(folder);
    };
  }

  /** Compilers leave the output of a source that is gone, which would go on standing in for it. */
  removeOutputsOf(sources: readonly string[], caches: readonly string[]): void {
    const stems = new Set(sources.map(stemOf).filter(Boolean));
    const pending = stems.size > 0 ? caches.map((path) => join(this.root, path)) : [];
    for (const path of pending) {
      if (statsOf(path)?.isDirectory())
        for (const name of readdirSync(path)) pending.push(join(path, name));
      else if (stems.has(stemOf(path)) && /\.([cm]?js|d\.ts|class|o|pyc)$/.test(path)) remove(path);
    }
  }
}
