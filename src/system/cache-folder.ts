import { homedir } from "node:os";
import { join } from "node:path";

/** A path within our part of the user's cache folder. */
export function cacheFolder(...path: string[]): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const bySystem: Record<string, string | undefined> = {
    darwin: join(homedir(), "Library", "Caches"),
    win32: LOCALAPPDATA,
  };
  const base = XDG_CACHE_HOME || bySystem[process.platform] || join(homedir(), ".cache");
  return join(base, "reflexion", ...path);
}
