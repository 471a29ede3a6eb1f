// The edits in a model's reply. Where one could be read in two ways, the reply is refused.

/** A longer line is prose, which may still name a known file. */
const MAX_PATH_LINE_CHARS = 300;
const MAX_DIVIDERS = 20;
const UNCLEAR_FENCES =
  "It is not clear where a code block ends. Put a file that holds ``` between lines of four backticks, or give SEARCH and REPLACE edits.";

/** With no `search`, `replace` is the whole file. */
export interface Edit {
  path: string;
  search?: string;
  replace: string;
  /** Other ways to part the block, where it has several lines that look like the divider. */
  otherReadings?: { search: string; replace: string }[];
}

/** The path that a line names, as in `**src/a.py**`, `File: a.py` or `# a.py`. */
function pathIn(line: string, known: readonly string[]): string | undefined {
  const bare = (line.length > MAX_PATH_LINE_CHARS ? "" : line)
    .replace(/^[\s#*`/-]*?(File:?|Path:)?[\s*`]*(?=[\w./\\])/i, "")
    .replace(/^(#|\/\/) /, "")
    .replace(/[\s*`:]+$/, "");
  if (known.includes(bare) || /^[^\s()]*[\w-]\.\w+$|^\S*\/\S+$/.test(bare)) return bare;
  return known.filter((path) => line.includes(path)).sort((a, b) => b.length - a.length)[0];
}

const SEARCH = /^(<{5,9}) ?SEARCH *$/;
const REPLACE = /^>{5,9} ?REPLACE/;
const textOf = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");

interface Block {
  /** The index of its first mark. */
  start: number;
  edit: Omit<Edit, "path">;
}

function searchBlocks(lines: readonly string[]): Block[] {
  const blocks: Block[] = [];
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (SEARCH.test(line)) {
      if (start !== undefined) break;
      start = index;
    } else if (start !== undefined && REPLACE.test(line)) {
      const body = lines.slice(start + 1, index);
      const dividers = body.flatMap((each, at) => (/^={5,9} *$/.test(each) ? at : []));
      // A heading's underline is seldom just as long as the marks.
      const length = SEARCH.exec(lines[start] ?? "")?.[1]?.length;
      const exact = dividers.filter((at) => body[at]?.trimEnd().length === length);
      const [first, ...otherReadings] = (exact.length > 0 ? exact : dividers)
        .slice(0, MAX_DIVIDERS)
        .map((at) => ({ search: textOf(body.slice(0, at)), replace: textOf(body.slice(at + 1)) }));
      if (!first) break;
      blocks.push({
        start,
        edit: { ...first, ...(otherReadings.length > 0 && { otherReadings }) },
      });
      start = undefined;
    }
  }
  if (start === undefined) return blocks;
  throw new Error("An edit lacks its ======= or its >>>>>>> REPLACE line.");
}

/** A fence with a language opens a block, also inside another; a bare one closes the latest. */
function fencedBlocks(lines: readonly string[]): (Block & { isOutput: boolean })[] {
  const blocks: (Block & { isOutput: boolean })[] = [];
  const open: { start: number; length: number }[] = [];
  for (const [index, line] of lines.entries()) {
    const [, { length } = "", language] = /^(`{3,})([^`]*)$/.exec(line) ?? [];
    const [outer] = open;
    if (length === 0 || (outer && length < outer.length)) continue;
    if (!outer || language?.trim()) open.push({ start: index, length });
    else if (open.pop() === outer) {
      const isOutput = /^`+(sh|bash|diff|text|console)\b/.test(lines[outer.start] ?? "");
      blocks.push({
        start: outer.start,
        isOutput,
        edit: { replace: textOf(lines.slice(outer.start + 1, index)) },
      });
    }
  }
  if (open.length === 0) return blocks;
  throw new Error(UNCLEAR_FENCES);
}

/**
 * The search-and-replace blocks of a reply. If it has none, a fenced block is taken as the new text
 * of one of the `rewritable` files, as small models answer that way whatever they are asked.
 * Throws what a model needs to know to answer again.
 */
export function readEdits(
  reply: string,
  shown: readonly string[],
  rewritable: readonly string[],
  mayHoldFences: (path: string) => boolean = () => true,
): Edit[] {
  const lines = reply.split(/\r?\n/);
  let read = 0;
  let named: string | undefined;
  /** Named by the nearest line above that is neither blank nor a fence. Ask in the lines' order. */
  const pathBefore = (index: number): string | undefined => {
    const line = lines
      .slice(read, index)
      .findLast((each) => each.trim() && !each.trim().startsWith("```"));
    read = index;
    if (line !== undefined) named = line.startsWith(">>>>>") ? undefined : pathIn(line, shown);
    return named;
  };
  const sole = rewritable.length === 1 ? rewritable[0] : undefined;
  const edits: Edit[] = [];
  for (const { start, edit } of searchBlocks(lines))
    edits.push({ path: pathBefore(start) ?? edits.at(-1)?.path ?? sole ?? "", ...edit });
  if (edits.length > 0) return edits;
  const blocks = fencedBlocks(lines);
  for (const [index, { start, edit, isOutput }] of blocks.entries()) {
    const path = pathBefore(start) ?? (edits.length === 0 && !isOutput ? sole : undefined);
    if (!path || !rewritable.includes(path)) continue;
    // In a file that may hold fences, a bare one that opens looks like the end of the block.
    const next = blocks[index + 1];
    const mayGoOn =
      next &&
      /^`+\s*$/.test(lines[next.start] ?? "") &&
      pathIn(lines[next.start - 1] ?? "", shown) === undefined;
    if (mayGoOn && mayHoldFences(path)) throw new Error(UNCLEAR_FENCES);
    edits.push({ path, ...edit });
  }
  return edits;
}
