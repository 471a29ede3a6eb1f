import type { Language } from "./language.js";
import { chunksOf, masked, mentions } from "./source.js";

function functionsIn(source: string, language: Language): string[] {
  return chunksOf(source, language).flatMap(({ name, code }) =>
    name && name !== "main" && /^[^=\n]*[({:]|^[^\n]*(=>|function|lambda)/.test(code) ? name : [],
  );
}

/** A function of the solution's that the tests define again, if they then test only their own. */
export function shadowedFunction(
  { source, tests, entry }: { source: string; tests: string; entry?: string },
  language: Language,
): string | undefined {
  const own = new Set(functionsIn(tests, language));
  const code = masked(tests, language);
  const offered = functionsIn(source, language);
  const subjects = entry && offered.includes(entry) ? [entry] : offered;
  // They may keep a reference beside it, and reach the solution's through its module or another name.
  const isReached = (name: string): boolean =>
    own.has(name)
      ? [`.${name}(`, `::${name}(`, `${name} as `, `{ ${name}: `].some((form) =>
          code.includes(form),
        )
      : mentions(code, name);
  return subjects.some(isReached) ? undefined : subjects.find((name) => own.has(name));
}
