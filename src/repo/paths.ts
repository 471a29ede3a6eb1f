import { lstatSync, mkdirSync, realpathSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** The folders that lead to a path as git writes it: `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** Undefined if the path cannot be reached, for whatever reason. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** With links followed; as it is, if it leads nowhere. */
export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** Those of `paths` that are not inside another of them. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths.map((path) => path.replace(/\/$/, "")));
  return [...all].filter((path) => !foldersAbove(path).some((each) => all.has(each)));
}

/** Writes one of our own files, so that another process reads all of it or none. */
export function replaceFile(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, { mode });
  renameSync(`${path}.${process.pid}`, path);
}
