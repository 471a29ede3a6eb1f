import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { usageError } from "../core/errors.js";

export const DEFAULT_STORE = ".reflexion/";

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//.test(location);
}

/** The file that a location means: a folder holds `store.db`. */
export function storeFile(location: string): string {
  if (/^[a-z][a-z+]+:\/\//.test(location) || !location) {
    throw usageError(
      "A store is the path of a SQLite file or of a folder for one, or a postgres:// URL.",
    );
  }
  const isFolder =
    /[/\\]$|(^|[/\\])\.reflexion$/.test(location) ||
    (existsSync(location) && statSync(location).isDirectory());
  return isFolder ? join(location, "store.db") : location;
}

export function storeExists(location: string): boolean {
  return isPostgres(location) || existsSync(storeFile(location));
}

/** Fit to print: without a password. */
export function shownStore(location: string): string {
  if (!isPostgres(location)) return location;
  return location
    .replace(/(\/\/[^:/@]*):.*@/, "$1@")
    .replace(/([?&])(ssl)?password=[^&]*/g, "$1")
    .replace(/[?&]+$/, "");
}
