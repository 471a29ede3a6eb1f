// Finds what may be examples in the text of a task.
import type { Language } from "./language.js";
import { depthOf, masked } from "./source.js";

const MAX_EXAMPLES = 50;
const COMMENT = /^\s*(\/\/[/!]?|\/\*+|\*(?!\*)|#(?![[!]))?\s*/;
const GIVES =
  /^`?\s*(?:#|\/\/)?\s*(?:={1,3}>|[-=]>|➞|→|={1,3}|(?:should |must |will )?(?:returns?|gives?|is|be)\b:?|:(?= ))\s*/i;

const ASSERTION = /^assert\b|^assert_(eq|ne)!|^console\.assert\(/;
const SET_UP = /^((let|const|var|mut) )*\w+ *=[^=]|^\w+\.\w+\(.*\);?$|^(import|from) \w/;
const MAX_LINES = 30;

/** A test, or code that sets up the tests after it. */
export interface Line {
  code: string;
  /** What runs in its place, if `code` is only the source of a `>>>` example. */
  test?: string;
  isTest: boolean;
}

/** The call of `name` that starts at `start`, to its closing bracket. */
function callAt(text: string, start: number, language: Language): string | undefined {
  const code = masked(text.slice(start), language);
  let depth = 0;
  for (const { 0: bracket, index } of code.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0) return text.slice(start, start + index + 1);
  }
  return undefined;
}

/** A value as prose gives it, without the marks and the words that follow it. */
function statedValue(text: string, language: Language): string {
  const quoted = /^`([^`]+)`/.exec(text)?.[1];
  if (quoted) return quoted;
  const code = text.replace(language.opaque, (found) =>
    (/^(#|\/\/)/.test(found) ? "\0" : "_").repeat(found.length),
  );
  const end = [...code.matchAll(/\0|`|[.;,](?= |$)| (?=\(?[a-z]{2,}\b ?[^(:!])/g)].find(
    ({ index }) => depthOf(code.slice(0, index)) === 0,
  );
  return text.slice(0, end?.index).trim();
}

/** From `lines[start]` on, until its brackets are closed. */
function statementAt(lines: readonly string[], start: number, language: Language): string[] {
  const taken: string[] = [];
  for (const line of lines.slice(start, start + MAX_LINES)) {
    taken.push(line);
    if (depthOf(masked(taken.join("\n"), language)) <= 0) break;
  }
  return taken;
}

/** What a `>>>` example shows: up to a blank line, or to the prose that follows a value. */
function shownIn(following: readonly string[], language: Language): string[] {
  const end = following.findIndex((line) => !line.trim() || /^\s*(>>>|"""|''')/.test(line));
  const block = following.slice(0, end < 0 ? undefined : end);
  const value = statementAt(block, 0, language);
  const isValue = (line = ""): boolean => /^\s*(-?\d|["'[({]|(True|False|None)\b)/.test(line);
  const endsInProse = isValue(block[0]) && !isValue(block[value.length]);
  return !language.doctest || endsInProse ? value : block;
}

/** `Input: a = 1, b = 2` at `start`, and the `Output:` after it. The arguments lose their names. */
function inputAndOutput(
  lines: readonly string[],
  start: number,
  language: Language,
): [args: string, expected: string] | undefined {
  const text = lines
    .slice(start, start + MAX_LINES)
    .join("\n")
    .replaceAll("**", "");
  const [all, input, output] = /^[-* ]*Input ?:([\s\S]*?)\bOutput ?:\s*([\s\S]*)/i.exec(text) ?? [];
  if (!all || !input?.trim() || !output || /\bInput ?:/i.test(input)) return undefined;
  const given = input
    .replace(/[-*,;\s]+$/, "")
    .trim()
    .replace(/^`|`$/g, "");
  const code = masked(given, language);
  let [args, from] = ["", 0];
  for (const { 0: name, index } of code.matchAll(/(^|[,\n])\s*\w+ *=(?!=)/g)) {
    if (depthOf(code.slice(0, index)) > 0) continue;
    args += `${given.slice(from, index).replace(/,\s*$/, "")}${index > 0 ? "," : ""}`;
    from = index + name.length;
  }
  const value = statementAt(output.split("\n"), 0, language).join(" ");
  return [
    (args + given.slice(from)).replace(/\s*\n\s*/g, " ").trim(),
    statedValue(value, language),
  ];
}

export function linesIn(task: string, language: Language, entry: string | undefined): Line[] {
  const raw = task.split("\n").map((line) => line.replace(/(?<=\S)("""|''')\s*$/, "").trimEnd());
  const lines = task.split("\n").map((line) =>
    line
      .replace(COMMENT, "")
      .replace(/\s*("""|'''|\*\/)\s*$/, "")
      .trimEnd(),
  );
  const found: Line[] = [];
  const test = (call: string, expected: string): void => {
    if (expected) found.push({ code: language.assertion({ call, expected }, true), isTest: true });
  };
  /** Reads inline examples such as `f(1) => 2`, and says whether it found any. */
  const inline = (line: string): boolean => {
    const before = found.length;
    for (const { index } of entry
      ? line.matchAll(new RegExp(`(?<![\\w.$])${entry.replaceAll("$", "\\$")}\\(`, "g"))
      : []) {
      const call = callAt(line, index, language);
      const rest = line.slice(index + (call?.length ?? 0));
      const gives = GIVES.exec(rest);
      if (call && gives) test(call, statedValue(rest.slice(gives[0].length), language));
    }
    return found.length > before;
  };

  /** Reads the `>>>` example at a line, and gives how many lines it takes. */
  const prompted = (index: number): number => {
    const column = (raw[index] as string).indexOf(">>>");
    const following = language.doctest
      ? raw
          .slice(index + 1, index + MAX_LINES)
          .map((line) => (/\w/.test(line.slice(0, column)) ? "" : line.slice(column)))
      : lines.slice(index + 1, index + MAX_LINES);
    const source = [(lines[index] as string).slice(4).trim()];
    while (/^\.{3}( |$)/.test(following[0] ?? ""))
      source.push((following.shift() as string).slice(4));
    const code = source.join("\n").trimEnd();
    const shown = shownIn(following, language);
    const isAssignment = /^((let|const|var|mut) )*\w+ *=[^=]/.test(code);
    const isCall = masked(code, language).trimEnd().replace(/;$/, "").endsWith(")");
    if (!isAssignment && !(isCall && shown.length > 0) && inline(code)) return source.length;
    if (isAssignment || shown.length === 0) {
      if (language.doctest || SET_UP.test(code)) found.push({ code, isTest: ASSERTION.test(code) });
      return source.length;
    }
    if (language.doctest)
      found.push({ code, test: language.doctest(code, shown.join("\n")), isTest: true });
    else if (!code.startsWith("console.log(")) test(code.replace(/;$/, ""), shown.join(" "));
    return source.length + shown.length;
  };

  let setUp: Line[] = [];
  for (let index = 0; index < lines.length && found.length < MAX_EXAMPLES; ) {
    const line = lines[index] as string;
    const before = setUp;
    setUp = [];
    if (line.startsWith(">>> ")) index += prompted(index);
    else if (ASSERTION.test(line)) {
      const statement = statementAt(lines, index, language);
      found.push(...before, { code: statement.join("\n"), isTest: true });
      index += statement.length;
    } else {
      const pair = entry && /^[-* ]*Input/i.test(line) && inputAndOutput(lines, index, language);
      if (pair) test(`${entry}(${pair[0]})`, pair[1]);
      else if (SET_UP.test(line)) setUp = [...before, { code: line, isTest: false }];
      if (!pair && !language.definition.test(line)) inline(line);
      index++;
    }
  }
  return found.slice(0, MAX_EXAMPLES);
}
