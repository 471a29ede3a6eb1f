import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { clip, escapeRegExp } from "../../core/text.js";
import { isUnder } from "../../system/paths.js";
import type { Edit } from "./read-edits.js";

const MARK = /^(<{5,9} ?SEARCH|={7}|>{5,9} ?REPLACE)\s*$/;
/** A comment or a bare line that stands for text which the model did not write out. */
const PLACEHOLDER =
  /^\s*(?:(?:\/\/|#|\/\*|<!--|--|\{\/\*|[[(])\s*(?:\.{3}|…)|(?:\/\/|#|\/\*|<!--|--|\{\/\*|[[(]|\.{3}|…).{0,60}\b(?:(?:rest|remainder) of|(?:existing|other|previous|remaining) (?:code|functions|methods|imports|content|lines)|unchanged|(?:remains?|stays?) the same|same as before|as before|omitted for brevity)\b)/i;

/** Where `search` is in `text`: as whole lines, whatever blanks they end in, or else within lines. */
function matchesOf(text: string, search: string): RegExpExecArray[] {
  const lines = search
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => escapeRegExp(line.trimEnd()));
  const body = lines.join("[ \\t]*\\r?\\n");
  return (
    [`^${body}[ \\t]*$`, body]
      .map((pattern) => [...text.matchAll(new RegExp(pattern, "gm"))])
      .find((found) => found.length > 0) ?? []
  );
}

/** `fresh`, in which a line that `old` has ends as it did there, and any other as the line before it. */
function withEndingsOf(old: string, fresh: string, ending: string): string {
  const endings = new Map<string, string[]>();
  for (const line of old.match(/[^\n]*\n/g) ?? []) {
    const words = line.replace(/\r?\n$/, "");
    if (!endings.has(words)) endings.set(words, []);
    endings.get(words)?.push(line.slice(words.length));
  }
  let last = ending;
  return fresh.replace(/([^\n]*)\n|[^\n]+$/g, (all, line: string | undefined) => {
    if (line === undefined) return all;
    last = endings.get(line)?.shift() ?? last;
    return line + last;
  });
}

function requireWhole({ path }: Edit, old: string, fresh: string, isReplacing: boolean): void {
  const known = new Set(old.split("\n").map((line) => line.trim()));
  const lines = fresh.split("\n");
  for (const [index, line] of lines.entries()) {
    if (known.has(line.trim())) continue;
    const isUnderline =
      /\.(rst|md|txt)$/.test(path) &&
      line.startsWith("=") &&
      lines[index - 1]?.trim().length === line.trim().length;
    if (MARK.test(line) && !isUnderline)
      throw new Error(
        `The new text of ${path} holds the mark ${line.trim()}. Each edit has just one of each mark.`,
      );
    if (isReplacing && PLACEHOLDER.test(line))
      throw new Error(
        `The new text of ${path} has a placeholder: ${clip(line.trim(), 100)}\nWrite every line out.`,
      );
  }
}

function replaced(text: string, edit: Edit): string {
  const { path, otherReadings = [] } = edit;
  const endingAt = (index: number): string =>
    /\r?\n/.exec(text.slice(index))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? "\n";
  // Of several dividers, those within text that the file has belong to the SEARCH text.
  const { search, replace } =
    otherReadings.findLast((each) => matchesOf(text, each.search).length > 0) ?? edit;
  if (!search?.trim()) {
    if (text && search !== undefined)
      throw new Error(`${path} exists, so its SEARCH text may not be empty.`);
    const kept = new Set(replace.split("\n").map((line) => line.trim()));
    requireWhole(
      edit,
      text,
      replace,
      text.split("\n").some((line) => !kept.has(line.trim())),
    );
    return withEndingsOf(text, replace, endingAt(0));
  }
  const matches = matchesOf(text, search);
  const [match] = matches;
  if (!match)
    throw new Error(
      `This SEARCH text is not in ${path}. Copy it exactly, with its indentation:\n${clip(search, 600)}`,
    );
  if (matches.length > 1)
    throw new Error(
      `This SEARCH text is in ${path} ${matches.length} times. Add lines around it:\n${clip(search, 600)}`,
    );
  requireWhole(edit, match[0], replace, replace.split("\n").length <= search.split("\n").length);
  const rest = text.slice(match.index + match[0].length);
  return (
    text.slice(0, match.index) +
    withEndingsOf(match[0], replace.replace(/\n$/, ""), endingAt(match.index)) +
    (replace ? rest : rest.replace(/^\r?\n/, ""))
  );
}

/** Makes all the edits or none. Throws what a model needs to know to fix them. */
export function applyEdits(root: string, edits: readonly Edit[]): void {
  const files = new Map<string, { text: string; mark: string }>();
  for (const edit of edits) {
    if (!edit.path) throw new Error("An edit has no file's path on the line before it.");
    const path = resolve(root, edit.path);
    let existing = path;
    while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
    if (
      !existsSync(existing) ||
      !isUnder(realpathSync(existing), root) ||
      /(^|[/\\])\.git([/\\]|$)/i.test(relative(root, path))
    ) {
      throw new Error(`${edit.path} is outside the tree. Edit only the project's own files.`);
    }
    if (existing !== path && edit.search?.trim() && !files.has(path))
      throw new Error(`There is no file ${edit.path}. To make one, leave its SEARCH text empty.`);
    const old = existing === path ? readFileSync(path, "utf8") : "";
    if (old.includes("\ufffd") || old.includes("\0"))
      throw new Error(`${edit.path} is not UTF-8 text, and cannot be edited.`);
    const file = files.get(path) ?? {
      text: old.replace(/^\ufeff/, ""),
      mark: old.startsWith("\ufeff") ? "\ufeff" : "",
    };
    files.set(path, { ...file, text: replaced(file.text, edit) });
  }
  for (const [path, { text, mark }] of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, mark + text);
  }
}
