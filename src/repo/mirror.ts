import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { isUnder } from "../system/paths.js";
import { realPathOf } from "./paths.js";

/** In an installed package, the files that hold absolute paths: of Python environments, and pnpm's commands. */
const HOLDS_PATHS =
  /(\.pth|\.egg-link|pyvenv\.cfg|__editable__[^/\\]*\.py|[/\\](\.?bin|Scripts)[/\\][^/\\]+)$/;
/** Compiled programs and libraries, which are most of the bytes of packages, and which nobody edits. */
const BINARY = /[/\\][^./\\]+$|\.(node|so(\.\d+)*|dylib|dll|exe|a|wasm|bundle|jar|onnx)$/;
const LARGE_BYTES = 1_000_000;
/** Without EXCL the copy is first truncated, which makes ext4 write each file to the disk at once. */
const COPY_MODE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

const stampOf = (stats: Stats | undefined): string | undefined =>
  stats && (stats.isDirectory() ? "folder" : `${stats.ino} ${stats.size} ${stats.ctimeMs}`);

/** Copies files from the user's tree to the scratch tree, with paths into the one pointed at the other. */
export class Mirror {
  /** Of each copy as it was made. */
  private readonly stamps = new Map<string, string | undefined>();

  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {}

  get fileCount(): number {
    return this.stamps.size;
  }

  /** Makes the copy of `path` like the original. A second time, it copies only what was changed. */
  copy(path: string, isPackage: boolean): void {
    mkdirSync(dirname(this.to + sep + path), { recursive: true });
    this.copyEntry(sep + path, isPackage, false);
  }

  private copyEntry(path: string, isPackage: boolean, isNew: boolean): void {
    const [source, target] = [this.from + path, this.to + path];
    const stamp = isNew ? undefined : stampOf(lstatSync(target, { throwIfNoEntry: false }));
    if (stamp && stamp === this.stamps.get(path)) return;
    const stats = lstatSync(source, { throwIfNoEntry: false });
    const isKept = stamp === "folder" && stats?.isDirectory();
    if (stamp && !isKept) rmSync(target, { recursive: true, force: true });
    if (stats?.isDirectory()) {
      const names = new Set(readdirSync(source));
      names.delete(".git");
      if (!isKept) mkdirSync(target);
      for (const name of isKept ? readdirSync(target) : [])
        if (!names.has(name)) rmSync(target + sep + name, { recursive: true, force: true });
      for (const name of names) this.copyEntry(path + sep + name, isPackage, !isKept);
      return;
    }
    if (stats?.isSymbolicLink()) symlinkSync(this.linkTarget(source), target);
    else if (stats?.isFile()) this.copyFile(source, target, stats, isPackage);
    else return;
    this.stamps.set(path, stampOf(lstatSync(target)));
  }

  /** A link may reach the user's tree through another link, as one made by `npm link` does. */
  private linkTarget(source: string): string {
    const pointed = resolve(dirname(source), readlinkSync(source));
    const inside = [pointed, realPathOf(pointed)].find((each) => isUnder(each, this.from));
    return inside ? this.to + inside.slice(this.from.length) : pointed;
  }

  private copyFile(source: string, target: string, stats: Stats, isPackage: boolean): void {
    const isLarge = stats.size >= LARGE_BYTES;
    if (isPackage && isLarge && BINARY.test(source)) {
      try {
        linkSync(source, target);
        return;
      } catch {
        // The temporary folder is on another disk.
      }
    }
    const text = !isLarge && HOLDS_PATHS.test(source) ? readFileSync(source, "utf8") : "";
    if (text.includes(this.from) && !text.includes("\0")) {
      writeFileSync(target, relocated(text, this.from, this.to));
      chmodSync(target, stats.mode);
    } else copyFileSync(source, target, COPY_MODE);
    utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
}

/** Points paths in one folder at another, and leaves those of a neighbour with a longer name. */
export function relocated(text: string, from: string, to: string): string {
  const [first = "", ...rest] = text.split(from);
  const endsName = (after: string): boolean =>
    after === "" || after.startsWith(sep) || /^["':;\s)]/.test(after);
  return first + rest.map((after) => (endsName(after) ? to : from) + after).join("");
}
