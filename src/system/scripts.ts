import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";

const MAX_BYTES = 16 * 1024 * 1024;
const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|jq|awk|r|ps1|bat|cmd)$/i;
/** Where these programs find what they run. */
const RECIPES: Record<string, string> = {
  npm: "package.json",
  pnpm: "package.json",
  yarn: "package.json",
  make: "Makefile",
};

/** By path. A batch asks for every task. */
const digests = new Map<string, { stamp: string; digest: string }>();

function digestOf(path: string, isProgram: boolean): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES || !(isProgram || SCRIPT.test(path))) return "";
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    if (digests.get(path)?.stamp !== stamp)
      digests.set(path, {
        stamp,
        digest: createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 12),
      });
    return digests.get(path)?.digest ?? "";
  } catch {
    return "";
  }
}

/** A digest of the scripts that a shell command names; undefined if it names none. What they load is not seen. */
export function scriptsDigest(command: string, cwd = ""): string | undefined {
  // A file that the command writes to is no part of it.
  const parts = command.replace(/>>? *\S+/g, "").split(/&&|\|\||[;|\n]/);
  const found = parts.flatMap((part) => {
    const words = Array.from(
      part.matchAll(/"([^"]*)"|'([^']*)'|[^\s"'<()]+/g),
      ([all, a, b]) => a ?? b ?? all,
    );
    const [program = ""] = words;
    const isShell = /^(ba|z)?sh$/.test(program);
    return words.map((word, index) =>
      index === 0 && Object.hasOwn(RECIPES, word)
        ? digestOf(resolve(cwd, RECIPES[word] as string), true)
        : digestOf(
            resolve(cwd, word),
            index === 0 ? word.includes("/") && !/\/bin\//.test(word) : isShell && index === 1,
          ),
    );
  });
  return found.join("") || undefined;
}
