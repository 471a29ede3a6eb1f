import { type Line, linesIn } from "./example-lines.js";
import type { Language, Runner, Subjects } from "./language.js";
import { mentions } from "./source.js";

/** The function that a description speaks of: the one that it calls most often. */
export function entryNamedIn(task: string): string | undefined {
  const counts = new Map<string, number>();
  const calls =
    /(?:`|>>> |\bassert[\w. ]*\(|\b(?:function|assert|implement|write|called|named) |^\s*(?:- )?)([a-z_]\w+)\(|\b(?:function|called|named) `(\w+)`/gim;
  for (const [, called, named] of task.matchAll(calls)) {
    const name = called ?? named ?? "";
    if (
      !/^(print|len|set|abs|sorted|round|list|tuple|str|int|float|all|any|assert|isinstance)$/.test(
        name,
      )
    )
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/**
 * The task's examples as one file of tests. One that does not parse, or that uses a name which the
 * task does not define (`f(n) returns n`), is prose and is left out.
 */
export async function examplesIn(
  task: string,
  known: Subjects,
  language: Language,
  runner: Runner,
  signal: AbortSignal,
): Promise<string> {
  const lines = linesIn(task, language, known.entry);
  if (lines.length === 0) return "";
  const snippets = lines.map(({ code }) => code);
  const inspections = await runner.inspect(snippets, false, signal);
  const given = [known.entry ?? [], known.names].flat();
  const subjects = new Set(given);
  const kept: Line[] = [];
  for (const [index, line] of lines.entries()) {
    const {
      problem,
      freeNames = [],
      boundNames,
    } = inspections[index] ?? { problem: "not inspected" };
    const usable = !problem && freeNames.every((name) => subjects.has(name));
    const assigned = /^(?:(?:let|const|var|mut) )*(\w+) *=[^=]/.exec(line.code)?.slice(1) ?? [];
    const defined = line.isTest ? [] : (boundNames ?? assigned);
    // An example that defines the function would be testing itself.
    if (defined.some((name) => name === known.entry)) continue;
    for (const name of defined) subjects[usable ? "add" : "delete"](name);
    const isNew = !line.isTest || kept.at(-1)?.code !== line.code;
    const isRelevant = !line.isTest || [...subjects].some((name) => mentions(line.code, name));
    if (usable && isNew && isRelevant) kept.push(line);
  }
  const end = language.braces ? ";" : "";
  const usesSolution = kept.some(({ code }) => given.some((name) => mentions(code, name)));
  return usesSolution && kept.some(({ isTest }) => isTest)
    ? kept.map(({ code, test = code }) => test.replace(/;?$/, end)).join("\n")
    : "";
}
