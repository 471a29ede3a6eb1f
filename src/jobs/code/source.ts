import type { Language } from "./language.js";

/** The text with its strings and comments blanked, at the same length and with the same lines. */
export function masked(text: string, { opaque }: Pick<Language, "opaque">): string {
  return text.replace(opaque, (found) => found.replace(/[^\n]/g, " "));
}

/** How many more brackets masked code opens than it closes. */
export function depthOf(code: string): number {
  return (code.match(/[([{]/g)?.length ?? 0) - (code.match(/[)\]}]/g)?.length ?? 0);
}

/** A top-level piece of a source, with the comments and decorators before it. */
export interface Chunk {
  text: string;
  /** Masked, from its first line of code. */
  code: string;
  /** What it defines. */
  name?: string;
  isImport: boolean;
}

export function chunksOf(source: string, language: Language): Chunk[] {
  const lines = source.split("\n");
  const codeLines = masked(source, language).split("\n");
  const starts: number[] = [];
  let depth = 0;
  for (const [index, code] of codeLines.entries()) {
    if (
      depth <= 0 &&
      /^[^\s)\]}{]/.test(code) &&
      !language.lead.test(code) &&
      !/^(else|elif|except|finally|where)\b/.test(code)
    ) {
      starts.push(index);
    }
    depth = Math.max(0, depth + depthOf(code));
  }
  const isLead = (index: number): boolean =>
    language.lead.test(codeLines[index] ?? "") ||
    (codeLines[index]?.trim() === "" && (language.braces ? /\S/ : /^#/).test(lines[index] ?? ""));
  const tops = starts.map((start) => {
    let top = start;
    while (isLead(top - 1)) top--;
    return top;
  });
  return starts.map((start, index) => {
    const code = codeLines.slice(start, tops[index + 1]).join("\n");
    const first = lines[start] ?? "";
    const isImport = language.imports.test(first);
    const name = isImport ? undefined : language.definition.exec(first)?.slice(1).findLast(Boolean);
    const text = lines.slice(tops[index], tops[index + 1]).join("\n");
    return { text: text.trimEnd(), code, name, isImport };
  });
}

function namesDefinedIn(source: string, language: Language): string[] {
  return chunksOf(source, language).flatMap(({ name }) => name ?? []);
}

export function mentions(text: string, name: string): boolean {
  return new RegExp(`(?<![\\w$])${name.replaceAll("$", "\\$")}(?![\\w$])`).test(text);
}

/** The code in a task: the function to be written, and what stands before it. */
export interface Stub {
  entry: string;
  /** Up to where its body goes; empty if the task holds a body already. */
  opening: string;
  /** Imports and helpers, which the solution may use. */
  support: Chunk[];
}

export function stubOf(task: string, language: Language): Stub | undefined {
  // Prose is left out first, as its apostrophes would open strings.
  const fenced = [...task.matchAll(/^```.*\n([\s\S]*?)^```/gm)].map(([, code]) => code).join("\n");
  const lines = (namesDefinedIn(fenced, language).length > 0 ? fenced : task).split("\n");
  const isCode = (line: string): boolean =>
    [language.definition, language.imports, language.lead, /^(\/[/*]|#|""")/].some((form) =>
      form.test(line),
    );
  const start = lines.findIndex(isCode);
  const chunks = start < 0 ? [] : chunksOf(lines.slice(start).join("\n"), language);
  const index = chunks.findLastIndex(
    ({ name, code }) => name && /\(|^(export )?class\b/.test(code) && !/^\w+ *=/.test(code),
  );
  const target = chunks[index];
  if (!target?.name) return undefined;
  const support = chunks
    .slice(0, index)
    .filter(({ name, isImport, code }) => name || isImport || /^impl\b/.test(code));
  return { entry: target.name, opening: openingOf(target, language), support };
}

function openingOf({ text, code }: Chunk, { braces }: Language): string {
  const bare = code.trimEnd();
  if (!braces) {
    const placeholder = /\s+(pass|\.\.\.|raise NotImplementedError(\(\s*\))?)$/;
    if (bare.replace(placeholder, "").trimEnd().endsWith(":")) return text.replace(placeholder, "");
    return /^[^\n:]*\([^\n]*\)( *->[^\n:]+)?$/.test(bare) ? `${text}:` : "";
  }
  if (bare.endsWith("{")) return text;
  if (/\{\s*\};?$/.test(bare)) return text.replace(/\s*\};?$/, "");
  return bare.includes("{") ? "" : `${text.replace(/;$/, "")} {`;
}

/** Closes the braces that a body left open. */
export function closed(source: string, language: Language): string {
  const open = language.braces ? depthOf(masked(source, language)) : 0;
  return open === 1 ? `${source.trimEnd()}\n}` : source;
}

/** A body's lines, indented if they are not. */
function indented(body: string, opening: string): string {
  const unit = /\n([ \t]+)\S/.exec(opening)?.[1] ?? "    ";
  const lines = body.split("\n");
  const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
  const [first = "", ...rest] = lines.filter((line) => line.trim());
  const own = indentOf(first);
  // Trimming a reply takes the indentation from its first line only.
  const lostFirst =
    !own &&
    rest.length > 0 &&
    rest.every(indentOf) &&
    indentOf(rest.at(-1) ?? "") === unit &&
    (!first.trimEnd().endsWith(":") || indentOf(rest[0] ?? "").length > unit.length);
  if (lostFirst) return unit + body;
  return lines
    .map((line) => (line.trim() && line.startsWith(own) ? unit + line.slice(own.length) : line))
    .join("\n");
}

/** A source that stands alone: a body gets its signature, and the task's support is put first. */
export function assemble(code: string, stub: Stub | undefined, language: Language): string {
  if (!stub) return code;
  const defines = (chunks: Chunk[], name?: string): boolean =>
    chunks.some((chunk) => name && chunk.name === name);
  let own = chunksOf(code, language);
  let source = code;
  if (stub.opening && !defines(own, stub.entry) && isBody(code, own, language)) {
    const body = language.braces ? code : indented(code, stub.opening);
    source = closed(`${stub.opening}\n${body}`, language);
    own = chunksOf(source, language);
  }
  const imported = own
    .filter(({ isImport }) => isImport)
    .map(({ code: line }) => line)
    .join("\n");
  const isRepeated = ({ text, code: line }: Chunk): boolean => {
    if (!language.braces) return own.some((chunk) => chunk.text === text);
    // Where importing a name twice is an error, the solution's own import is the one that stays.
    const names =
      line.replace(/\w+::|\b(use|import|from|const|require|as|type)\b/g, "").match(/\w+/g) ?? [];
    return names.some((name) => mentions(imported, name));
  };
  const needed = stub.support.filter(
    (chunk) => !defines(own, chunk.name) && !(chunk.isImport && isRepeated(chunk)),
  );
  if (needed.length === 0) return source;
  const future = /^from __future__ .*\n/m.exec(source)?.[0] ?? "";
  const support = needed.map(({ text, isImport }) => (isImport ? text : `\n${text}\n`)).join("\n");
  return `${future}${support.trim()}\n\n${source.replace(future, "")}`;
}

/** Whether code that lacks the wanted function is its body, rather than a misnamed function. */
function isBody(code: string, chunks: Chunk[], language: Language): boolean {
  const isFunction = ({ name, code: text }: Chunk): boolean =>
    name !== undefined && /^[^=\n]*\(|^[^\n]*=>|^(export )?class\b/.test(text);
  const returns = chunks.some(({ code: text }) => /^(return|yield)\b/.test(text));
  return (
    /^\s*\n?[ \t]+\S/.test(code) ||
    returns ||
    (!chunks.some(isFunction) && (language.braces || /\b(return|yield)\b/.test(code)))
  );
}
