// Ways to break a patch's new code that mostly leave it fit to compile.
import type { ChangedFile } from "./changed-file.js";
import type { LineEdits } from "./suspect.js";
import { codeLines } from "./test-code.js";
import { isImport, isString, mapTokens } from "./tokens.js";

/** For each file, its lines as a mutant has them. */
export type Mutant = Map<ChangedFile, LineEdits>;
type Mutation = (line: string, path: string) => string;

const OPPOSITES = [
  "== !=",
  "=== !==",
  "<= >",
  ">= <",
  "+ -",
  "* /",
  "&& ||",
  "and or",
  "true false",
  "True False",
  "min max",
];
const OPPOSITE = new Map(
  OPPOSITES.map((pair) => pair.split(" ")).flatMap(([a = "", b = ""]) => [
    [a, b],
    [b, a],
  ]),
);
const isDeclaration = (line: string): boolean =>
  /^\s*(pub |async |export )*(def|fn|func|function|class)\b.*[:{]\s*$/.test(line);

/** The first token that `change` has something for. */
const atFirstToken =
  (change: (token: string, line: string) => string | undefined): Mutation =>
  (line) => {
    let isDone = isDeclaration(line);
    return mapTokens(line, (token) => {
      const other = isDone ? undefined : change(token, line);
      isDone ||= other !== undefined;
      return other ?? token;
    });
  };

/** In a language without types, a function can be made to give nothing. */
const returnNothing: Mutation = (line, path) =>
  path.endsWith(".py")
    ? line.replace(/\breturn +(?=\S)/, "$&None and ")
    : /\.[cm]?[jt]sx?$/.test(path)
      ? line.replace(/(\breturn|=>) +(?=[^\s{;]|(?<=return )\{)/, "$&undefined && ")
      : line;

const MUTATIONS: Mutation[] = [
  returnNothing,
  // A sign with no spaces around it is a pointer, an arrow or a step.
  atFirstToken((token, line) =>
    /\w/.test(token) || line.includes(` ${token} `) ? OPPOSITE.get(token) : undefined,
  ),
  atFirstToken((token) => (/^\d+$/.test(token) ? `${Number(token) + 1}` : undefined)),
  atFirstToken((token) =>
    isString(token) && token.length > 3 ? `${token[0]}x${token.slice(1)}` : undefined,
  ),
];

/** For code in which nothing can be changed: only a test that never calls it still passes. */
const failAtOnce: Mutation = (line, path) => {
  const failure = { go: 'panic("")', rs: "panic!();", java: "if (true) throw new Error();" }[
    path.replace(/.*\./, "")
  ];
  const opensFunction =
    /\b(func|fn|function)\b.*?\{|^(?!\s*(if|for|while|switch|catch)\b).*\) *(throws .*)?\{/;
  return path.endsWith(".py") ? line : line.replace(opensFunction, `$& ${failure ?? "throw 0"};`);
};

function mutate(files: readonly ChangedFile[], mutation: Mutation): Mutant {
  return new Map(
    files.flatMap((file) => {
      const edits = codeLines(file).flatMap((index): [number, string][] => {
        const line = file.newLines[index] ?? "";
        const changed = isImport(line) ? line : mutation(line, file.path);
        return changed === line ? [] : [[index, changed]];
      });
      return edits.length > 0 ? [[file, new Map(edits)]] : [];
    }),
  );
}

/** Each breaks every new line that it can in one way. `last` is for when none of the others runs. */
export function mutantsOf(files: readonly ChangedFile[]): { first: Mutant[]; last: Mutant[] } {
  const of = (mutations: Mutation[]): Mutant[] =>
    mutations.map((mutation) => mutate(files, mutation)).filter(({ size }) => size > 0);
  return { first: of(MUTATIONS), last: of([failAtOnce]) };
}
