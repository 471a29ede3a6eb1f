// Which of a patch's lines a check ran. Node and Python can tell at little cost.
//
// In a folder of the run, `watched` has the lines by path. Each process adds a file of
// `[path, lines that ran]`, with an entry for every file of the project that it loaded.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const PRELOAD = fileURLToPath(new URL("injected/watch-lines.cjs", import.meta.url));

/** Numbers of lines, by their file's path from the repository's root. */
export type Lines = Record<string, number[]>;

export const canWatch = (path: string): boolean => /\.([cm]?js|py)$/.test(path);

/** `env`, with what has its processes record in `folder` which of `watched` they run. */
export function watchingLines(
  env: NodeJS.ProcessEnv,
  folder: string,
  root: string,
  watched: Lines,
): NodeJS.ProcessEnv {
  const entries = Object.entries(watched).map(([path, lines]) => [join(root, path), lines]);
  if (entries.length === 0) return { ...env, REFLEXION_LINES: undefined };
  mkdirSync(folder);
  writeFileSync(join(folder, "watched"), JSON.stringify(Object.fromEntries(entries)));
  const hasScripts = Object.keys(watched).some((path) => path.endsWith("js"));
  const preload = hasScripts ? ` --require ${JSON.stringify(PRELOAD)}` : "";
  return { ...env, REFLEXION_LINES: folder, NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""}${preload}` };
}

/**
 * Those of `watched` that did not run. A file of which that is not known is left out. One that was
 * never loaded may be used in another form, as a bundle is, unless a file beside it was loaded.
 */
export function linesNotRun(folder: string, root: string, watched: Lines): Lines {
  if (Object.keys(watched).length === 0) return {};
  const ran = new Map<string, number[]>();
  let isNodeKnown = true;
  for (const name of readdirSync(folder).filter((each) => each !== "watched")) {
    const text = readFileSync(join(folder, name), "utf8").trim();
    try {
      const entries = JSON.parse(name.endsWith(".node") ? text : `[${text.split("\n")}]`);
      for (const [path, lines] of entries) ran.set(path, [...(ran.get(path) ?? []), ...lines]);
    } catch {
      if (name.endsWith(".node")) isNodeKnown = false;
      else return {};
    }
  }
  const kindOf = (path: string): string => dirname(path) + extname(path);
  const loadedKinds = new Set([...ran.keys()].map(kindOf));
  return Object.fromEntries(
    Object.entries(watched).flatMap(([path, lines]) => {
      const full = join(root, path);
      const isKnown = loadedKinds.has(kindOf(full)) && (isNodeKnown || path.endsWith(".py"));
      const seen = new Set(ran.get(full));
      return isKnown ? [[path, lines.filter((line) => !seen.has(line))]] : [];
    }),
  );
}
