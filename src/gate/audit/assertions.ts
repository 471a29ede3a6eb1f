// What tests assert, and what a patch does to that.
import { clip } from "../../core/text.js";
import { without } from "../../repo/runners/test-names.js";
import { addedLines, type ChangedFile, removedLines } from "./changed-file.js";
import { ASSERTION, DECLARATION, endOfBlock } from "./test-code.js";
import { hasNoCode, isImport, isLiteral, isName, isString, plainCode, tokensOf } from "./tokens.js";

const MAX_DESCRIBED = 10;
const MAX_QUOTED_CHARS = 160;
/** Before an assertion, these can keep it from being made, or from counting. */
const WAY_ROUND = /\breturn *;? *($|\})|\btry\b|\bif \(?(false|0)\b/gim;

interface Assertion {
  /** The title of its test. Empty in a helper above the tests. */
  test: string;
  code: string;
  /** Its names and operators: all that stays when only values change. */
  words: string[];
  values: number;
  waysRound: number;
}

/** The title that a line gives a test; `next` is the line after it, for an annotation's sake. */
function titleIn(line: string, next = ""): string | undefined {
  if (!DECLARATION.test(line)) return undefined;
  const declared = /^\s*(@|#\[)/.test(line) ? line + next : line;
  const from = line.slice(line.search(DECLARATION)).replace(/^["']node:test["']/, "");
  return (
    /\b(?:def|func|fn|void|class) (\w+)/.exec(declared)?.[1] ??
    tokensOf(from).find(isString)?.slice(1, -1)
  );
}

export function titlesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line, index) => titleIn(line, lines[index + 1]) ?? []);
}

/** Whether it is about anything but itself, as `assert.ok(true)` and `f(1) == f(1)` are not. */
function hasSubject(tokens: readonly string[]): boolean {
  const isSubject = (token: string, at: number): boolean =>
    isName(token) &&
    tokens[at - 1] !== "." &&
    !ASSERTION.test(token) &&
    !/^(self|t|require|if|not|is|await)$/.test(token);
  const repeatsCall = /(?<![\w.])([\w.]+\([^()]*\))\)?(,|===?|\.to\w+\()\1/.test(
    tokens.join(" ").replace(/(?<!\w) | (?!\w)/g, ""),
  );
  return tokens.some(isSubject) && !repeatsCall;
}

/** The assertions of some test code that have a subject. */
export function assertionsIn(lines: readonly string[]): Assertion[] {
  let found: Assertion[] = [];
  let [test, waysRound, startOfClass] = ["", 0, 0];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const title = titleIn(line, lines[index + 1]);
    if (title !== undefined) [test, waysRound] = [title, 0];
    if (/^class /.test(line)) startOfClass = found.length;
    // In Python, a second test of one name takes the first one's place.
    if (/\bdef test/.test(line))
      found = found.filter((each, at) => at < startOfClass || each.test !== test);
    if (hasNoCode(line) || isImport(line)) continue;
    const code = line.replace(/"[^"]*"|'[^']*'/g, (text) => " ".repeat(text.length));
    // Neither the name of the library nor a variable named `expected` is an assertion.
    const start = code.search(new RegExp(`(${ASSERTION.source})(?!\\w* *[=,])`, "i"));
    waysRound += code.slice(0, start < 0 ? undefined : start).match(WAY_ROUND)?.length ?? 0;
    if (start < 0) continue;
    const end =
      /[([{,]\s*$/.test(line) && title === undefined ? endOfBlock(lines, index) : index + 1;
    // Go's assertion is the condition before it.
    const isGo =
      /^t\./.test(line.slice(start)) && /^\s*(\} else )?if /.test(lines[index - 1] ?? "");
    const own = title === undefined ? line : line.slice(start);
    const statement = isGo
      ? [lines[index - 1] ?? "", own.replace(/\(.*/, "")]
      : [own, ...lines.slice(index + 1, end)];
    index = end - 1;
    const tokens = statement.flatMap(tokensOf);
    if (!hasSubject(tokens)) continue;
    const words = tokens.filter((token) => isName(token) || /^[=!<>]=|^[<>]$|^\|\|/.test(token));
    const values = tokens.filter((token) => isLiteral(token) && !/^["'`]{2}$/.test(token)).length;
    found.push({ test, code: plainCode(statement), words, values, waysRound });
  }
  return found;
}

/** Whether `now` is `old`, with other values or more arguments. */
function keeps(now: Assertion, old: Assertion): boolean {
  const gained = without(now.words, old.words);
  return (
    now.waysRound <= old.waysRound &&
    without(old.words, now.words).length === 0 &&
    !gained.some((word) => word === "||" || word === "or") &&
    (now.values >= old.values ||
      (gained.length === 0 && now.values > 0 && !now.code.includes('""')))
  );
}

export interface LostAssertion {
  file: ChangedFile;
  /** The title of its test. */
  test: string;
  /** The test is still there, and nothing has come in the place of its assertions. */
  isEmptied: boolean;
}

/** Those that the patch removes or rewrites. One whose values change is not lost. */
export function lostAssertions(files: readonly ChangedFile[]): LostAssertion[] {
  const sides = files.map((file) => ({
    file,
    old: assertionsIn(file.oldLines),
    now: assertionsIn(file.newLines),
  }));
  const key = ({ test, code, waysRound }: Assertion): string => `${test} ${waysRound} ${code}`;
  const [old, now] = [sides.flatMap((side) => side.old), sides.flatMap((side) => side.now)];
  const [gone, come] = [new Set(without(old, now, key)), without(now, old, key)];
  return sides.flatMap(({ file, ...side }) => {
    const titles = new Set(titlesIn(file.newLines));
    const mayHaveHelper = addedLines(file).some(
      (line) => /\w\(/.test(line) && !ASSERTION.test(line) && !DECLARATION.test(line),
    );
    return side.old.flatMap((assertion) => {
      if (!gone.has(assertion)) return [];
      const at = come.findIndex((each) => keeps(each, assertion));
      if (at >= 0) come.splice(at, 1);
      const { test } = assertion;
      const isEmptied =
        titles.has(test) && !mayHaveHelper && !side.now.some((each) => each.test === test);
      return at < 0 ? { file, test, isEmptied } : [];
    });
  });
}

/** Whether a test file gains a test or an assertion, and loses none. */
export function gainsTests(file: ChangedFile): boolean {
  const assertions = (lines: string[]): string[] => assertionsIn(lines).map(({ code }) => code);
  const [old, now] = [file.oldLines, file.newLines].map((lines) => [
    ...titlesIn(lines),
    ...assertions(lines),
  ]) as [string[], string[]];
  return now.length > old.length && without(old, now).length === 0;
}

/** The lines that the patch changes in a test or a file of expected values. Empty if it only adds some. */
export function describeChanges(file: ChangedFile): string {
  const quoted = (lines: string[]): string => {
    const text = Buffer.from(lines.map((line) => line.trim()).join(" "), "latin1").toString();
    return `\`${clip(text, MAX_QUOTED_CHARS).replace(/\s+/g, " ")}\``;
  };
  const trimmed = (lines: string[]): Set<string> => new Set(lines.map((line) => line.trim()));
  const [taken, given] = [trimmed(removedLines(file)), trimmed(addedLines(file))];
  const telling = (lines: string[], others: Set<string>): string[] =>
    lines.filter((line) => /\w/.test(line) && !isImport(line) && !others.has(line.trim()));
  const changes = file.hunks.flatMap(({ removed, added, newStart }) => {
    const [was, is] = [telling(removed, given), telling(added, taken)];
    if (was.length === 0 || plainCode(was) === plainCode(is)) return [];
    const pairs =
      was.length === is.length ? was.map((line, at) => [[line], [is[at] ?? ""]]) : [[was, is]];
    return pairs.map(([old = [], now = []]) => {
      const line = newStart + Math.max(0, added.indexOf(now[0] ?? "")) + 1;
      return `\n  line ${line}: ${quoted(old)} ${now.length > 0 ? `became ${quoted(now)}` : "is gone"}`;
    });
  });
  const more = changes.length - MAX_DESCRIBED;
  return changes.slice(0, MAX_DESCRIBED).join("") + (more > 0 ? `\n  and ${more} more` : "");
}
