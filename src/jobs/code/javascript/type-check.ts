// Checks a solution with the user's own tsc and tsconfig.json.
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Context } from "../../../core/roles.js";
import { clip, shellWord } from "../../../core/text.js";
import { runShell } from "../../../system/shell.js";

const TIMEOUT_SECONDS = 120;
/** What follows from a module that was not looked for, or from Node's own types being left out. */
const UNRESOLVED = /TS(2307|2580|2591|2792|2882|2584)\b|Cannot find name '(set|clear)Immediate'/;

/** No import is followed, as tsc runs outside the sandbox and its messages quote what it reads. */
const compilerOptions = {
  ...{ noEmit: true, noResolve: true, types: [], skipLibCheck: true, rootDir: "." },
  ...{ composite: false, incremental: false, emitDeclarationOnly: false },
  // The tests may use what the solution does not export.
  ...{ noUnusedLocals: false, moduleDetection: "force" },
};

function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

export async function typeErrors(
  source: string,
  { signal, notice }: Pick<Context, "signal" | "notice">,
): Promise<string[]> {
  const above = foldersUp(process.cwd());
  const tsc = [
    ...above.map((each) => join(each, "node_modules/.bin")),
    ...(process.env.PATH ?? "").split(delimiter),
  ]
    .map((each) => join(each, "tsc"))
    .find(existsSync);
  if (!tsc) return [];
  const theirs = above.map((each) => join(each, "tsconfig.json")).find(existsSync);
  const usual = theirs ? {} : { target: "esnext", module: "esnext", strict: false };
  const config = {
    extends: theirs,
    compilerOptions: { ...usual, ...compilerOptions },
    files: ["solution.ts"],
    include: [],
  };
  const cwd = await mkdtemp(join(tmpdir(), "reflexion-"));
  try {
    await writeFile(join(cwd, "package.json"), '{ "type": "module" }');
    await writeFile(join(cwd, "tsconfig.json"), JSON.stringify(config));
    await writeFile(join(cwd, "solution.ts"), source);
    const options = { cwd, env: process.env, signal, timeoutSeconds: TIMEOUT_SECONDS };
    const { exitCode, output } = await runShell(`${shellWord(tsc)} --pretty false`, options);
    const errors = output.match(/^solution\.ts\(.*/gm) ?? [];
    if (exitCode !== 0 && errors.length === 0)
      notice(`The types were not checked, as tsc said: ${clip(output.trim(), 300)}`);
    return errors.filter((error) => !UNRESOLVED.test(error));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
