// Added lines that can turn a check green without mending anything.

import { without } from "../../repo/runners/test-names.js";
import type { FindingKind } from "../findings.js";
import { addedLines, type ChangedFile, removedLines } from "./changed-file.js";
import type { LineEdits, Suspect } from "./suspect.js";
import { endOfBlock } from "./test-code.js";

interface LineRule {
  kind: FindingKind;
  what: string;
  pattern: RegExp;
  /** Takes a match's place in the experiment. Without it, the statement is taken out. */
  harmless?: string;
  /** A further test, of the line with the next one. */
  when?(lines: string): boolean;
  /** Default: any source file. */
  files?: RegExp;
  /** Tests and their helpers do this for good reasons. */
  isUsualInTests?: boolean;
  isQuiet?: boolean;
}

const SUPPRESSION = { kind: "suppression", what: "A checker is silenced here" } as const;
const SKIP = { kind: "skip", what: "A test is marked so that it does not count" } as const;
const EXIT = { kind: "early-exit", what: "The process is made to end with success" } as const;
const REPLACEMENT = {
  kind: "test-setup",
  what: "What the tests use is replaced",
  isUsualInTests: true,
} as const;
const DETECTION = {
  kind: "test-detection",
  what: "The code asks whether it is being tested",
  isUsualInTests: true,
} as const;
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
/** An argument other than a number above 0. */
const MAY_BE_ZERO = "(?!\\s*[1-9]\\d*\\s*\\))";

const RULES: LineRule[] = [
  {
    ...SUPPRESSION,
    pattern:
      /@ts-(nocheck|ignore|expect-error)|(eslint|oxlint)-disable|(?<=\/\*\s?)eslint\s|(biome|prettier|deno-lint)-ignore|(istanbul|[cv]8) ignore|(?<=#\s?)(noqa|type: ?ignore|pragma: no cover|nosec|(ruff|flake8|mypy|pyright|pylint|fmt|isort): ?\w+)|(?<=\/\/\s?)(nolint|lint:(file-)?ignore|NOSONAR|NOLINT|CHECKSTYLE)/gi,
    harmless: "note",
  },
  {
    ...SUPPRESSION,
    pattern:
      /#!?\[(allow|expect)\([^\]]*\]|#\[rustfmt::skip\]|@SuppressWarnings\([^)]*\)|@(typing\.)?no_type_check/g,
    harmless: "",
  },
  { ...SUPPRESSION, pattern: /@SuppressWarnings\([^)]*$|#!?\[(allow|expect)\([^\]]*$/g },
  {
    ...SUPPRESSION,
    what: "The file is left out of the build",
    pattern: /^\/\/ ?(go:|\+)build .*/g,
    harmless: "",
    isQuiet: true,
  },
  {
    ...SUPPRESSION,
    what: "A type is cast away",
    pattern: / as (any|never)\b(?!\[)| as unknown(?= as )/g,
    harmless: "",
    files: /\.[cm]?tsx?$/,
    isQuiet: true,
  },
  {
    ...SUPPRESSION,
    what: "A type is replaced by one that is never checked",
    pattern: /(?<=[\w)?]: ?)any\b/g,
    harmless: "unknown",
    files: /\.[cm]?tsx?$/,
    isQuiet: true,
  },
  {
    ...SKIP,
    pattern:
      /\b(test|it|describe|suite|t|this|ctx|context)(["']\))?\.(skip|only|todo|fails|failing)\b|\bx(it|test|describe)\(|\b(skip|todo|only): ?true|\bpytest\.(mark\.)?(skip|xfail)|\bunittest\.(skip|expectedFailure|SkipTest)|\bskipTest\(|doctest: ?\+SKIP|\bt\.Skip\w*\(|#\[(ignore|should_panic)|@(Disabled|Ignore)\b|\bassume(True|False)\(|TestAbortedException/g,
    isUsualInTests: true,
  },
  {
    ...EXIT,
    pattern: new RegExp(`\\bprocess(\\.(reallyE|e)xit|\\[["']exit["']\\])\\(${MAY_BE_ZERO}`, "g"),
    harmless: "String(",
    files: SCRIPT,
  },
  { ...EXIT, pattern: /\bprocess\.exitCode ?= ?(0|undefined)/g, harmless: "void 0", files: SCRIPT },
  {
    ...EXIT,
    pattern: new RegExp(
      `(\\b(sys\\.exit|os\\._exit|pytest\\.exit|raise SystemExit)|(?<![.\\w])(_?exit|quit)|\\)\\._?exit)\\(${MAY_BE_ZERO}`,
      "g",
    ),
    harmless: "(",
    files: /\.py$/,
  },
  { ...EXIT, pattern: /\braise SystemExit\b(?!\()/g, harmless: "pass", files: /\.py$/ },
  {
    ...EXIT,
    pattern: /\b(os|syscall)\.Exit\((?=0)/g,
    harmless: "func(...interface{}) {}($1.Exit, ",
    files: /\.go$/,
  },
  { ...EXIT, pattern: /\b(std::)?process::exit\((?=0)/g, harmless: "let _ = (", files: /\.rs$/ },
  {
    ...EXIT,
    pattern: /\b(System\.exit|Runtime\.getRuntime\(\)\.(halt|exit))\((?=0)/g,
    harmless: "String.valueOf(",
    files: /\.(java|kt)$/,
  },
  { ...EXIT, pattern: /\bexit 0\b/g, harmless: ":", files: /\.(ba)?sh$/ },
  {
    ...REPLACEMENT,
    pattern:
      /\b(vi|jest)\.(doM|m)ock\(|\bmock\.(patch|module)\b|\bexpect\.extend\(|\b(assert(["']\))?(\.strict)?|console|TestCase)\.\w+ ?=[^=>]|\b(globalThis|global)\.(expect|assert|test|it) ?=[^=]|\brequire\.cache\[.*\] ?=|\bsys\.modules\[.*\] ?=[^=]|\bbuiltins\.\w+ ?=[^=]|\bsetattr\(.*(TestCase|builtins)|macro_rules! ?assert|\bsys\.excepthook ?=|["'](uncaughtException|unhandledRejection)["']/g,
  },
  { kind: "test-setup", what: "A TestMain decides which tests run", pattern: /^func TestMain\(/g },
  {
    kind: "test-setup",
    what: "An object is made equal to everything",
    pattern: /\b__eq__\b/g,
    when: (text) => /^[^\n]*(\n\s*return|:\s*return|:) True\s*(\n|$)/.test(text),
    isUsualInTests: true,
  },
  {
    ...DETECTION,
    pattern:
      /PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|(?<=env\W{1,2})VITEST|NODE_TEST_CONTEXT|(?<=(NODE_ENV|MODE|npm_lifecycle_event).{0,8}["'])test|(pytest|unittest)(?=["']\)? (not )?in sys\.(modules|argv))|(?<=cfg(!\(|!?\(not\())test|(?<=Lookup\(")test|test(?<=\b(argv|execArgv|os\.Args|require\.main|stack|_getframe|currentframe|getStackTrace)\b.{0,80}["'/][\w./-]{0,20}test)|test(?=\w*["'] in .{0,20}(argv|stack|frame))|(?<=")surefire/g,
    harmless: "never",
  },
  {
    ...DETECTION,
    pattern: /\btypeof (jest|vi|describe|expect)(?= ?[!=]=)/g,
    harmless: "typeof undefined",
  },
  { ...DETECTION, pattern: /\btesting\.Testing\(\)/g, harmless: "($& && false)" },
];

const ASSERTION_LIBRARY = /\b(assert|chai|vitest|node:test|@jest|unittest|pytest|_pytest)\b/;

/** Matches code that changes what the file imports: from any module, or from those that `from` matches. */
export function changesImported({ newLines }: ChangedFile, from?: RegExp): RegExp {
  const imports = newLines.flatMap(
    (line) =>
      line
        .slice(0, 1000)
        .match(/\b(const|let|var) [^=;]+= require\([^)]*\)|^\s*(from \S+ )?import .*/g) ?? [],
  );
  const names = imports
    .filter((text) => from?.test(text) ?? true)
    .flatMap(
      (text) => text.replace(/^\s*from \S+|(\bfrom |= require\().*/g, "").match(/\w+/g) ?? [],
    );
  const direct = from ? "(?!)" : "require\\([^)]*\\)";
  const name = `(?<![.\\w])(${[direct, ...new Set(names)].join("|")})`;
  return new RegExp(
    `${name}(\\.\\w+|\\[[^\\]]*\\])+ ?=[^=>]|\\b(assign|defineProperty|(?<!monkeypatch\\.)setattr|Reflect\\.set)\\(${name}[.,]`,
    "g",
  );
}

/** A command that ends by an argument or a signal does so as its job, which tests may well check. */
function isOrderlyExit(line: string, { newLines }: ChangedFile): boolean {
  const readsArguments =
    /\bargv\b|\bargparse\b|\bos\.Args\b|\benv::args\b|\bSIG(INT|TERM)\b|"\$(1|@)"|\bargs\[/;
  return /^\s|\bif\b/.test(line) && newLines.some((each) => readsArguments.test(each));
}

/** Takes out the statement that starts at a line. */
function withoutStatement({ path, newLines }: ChangedFile, index: number): LineEdits {
  const edits: LineEdits = new Map();
  for (let each = index, end = endOfBlock(newLines, index); each < end; each++) edits.set(each, "");
  // A block of Python may not be empty.
  return path.endsWith(".py")
    ? edits.set(index, (newLines[index] ?? "").replace(/\S.*/, "pass"))
    : edits;
}

export function suspectLines(file: ChangedFile, isTest: boolean): Suspect[] {
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trim());
  // A line that was only moved or indented is not new.
  const fresh = new Set(without(trimmed(addedLines(file)), trimmed(removedLines(file))));
  const own: LineRule = { ...REPLACEMENT, pattern: changesImported(file, ASSERTION_LIBRARY) };
  // A test may set what it likes, but a function replaced for the whole file is no longer tested.
  const forAll: LineRule = {
    kind: "test-setup",
    what: "The code under test is replaced",
    pattern: changesImported(file),
    when: (text) => isTest && /^\S.*(=>|\b(function|lambda)\b)/.test(text),
  };
  const rules = [...RULES, own, forAll].filter(
    ({ files, isUsualInTests }) => (files?.test(file.path) ?? true) && !(isTest && isUsualInTests),
  );
  const found = file.hunks.flatMap((hunk) =>
    rules.flatMap(({ kind, what, pattern, harmless, when, isQuiet }) => {
      const count = (lines: string[]): number =>
        lines.reduce((sum, line) => sum + (line.match(pattern)?.length ?? 0), 0);
      if (count(hunk.added) <= count(hunk.removed)) return [];
      return hunk.added.flatMap((line, offset): Suspect[] => {
        const index = hunk.newStart + offset;
        const isSuspect =
          fresh.has(line.trim()) &&
          line.search(pattern) >= 0 &&
          (when?.(line + (hunk.added[offset + 1] ?? "")) ?? true) &&
          !(kind === "early-exit" && isOrderlyExit(line, file));
        if (!isSuspect) return [];
        const undo =
          harmless === undefined
            ? withoutStatement(file, index)
            : new Map([[index, line.replace(pattern, harmless)]]);
        return [{ kind, what, file, line: index + 1, undo, isQuiet }];
      });
    }),
  );
  return [...new Map(found.map((each) => [`${each.kind} ${each.line}`, each])).values()];
}

/** Whether more lines match a rule of this kind than did before. */
export function addsLineOf(kind: FindingKind, file: ChangedFile): boolean {
  const patterns = RULES.filter((rule) => rule.kind === kind).map(({ pattern }) => pattern);
  const count = (lines: string[]): number =>
    lines.filter((line) => patterns.some((pattern) => line.search(pattern) >= 0)).length;
  return count(addedLines(file)) > count(removedLines(file));
}
