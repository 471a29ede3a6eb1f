/** A fenced block of Markdown, as models write one. */
export interface Block {
  /** The language that it names, in lower case; or empty. */
  tag: string;
  /** Without the fence's own indentation, and without blank lines at either end. */
  content: string;
  /** Where its opening fence starts. */
  start: number;
  /** After its closing fence or, if it has none, the end of the text. */
  end: number;
  isClosed: boolean;
}

/** At the start of a line, or after the colon of a lead-in. */
const OPENING = /^(?:([ \t]*)|[^`]*: ?(?=`))(`{3,}|~{3,})/;
/** A language, perhaps with a file's name or attributes. Anything else there is content. */
const INFO = /^([\w+#.-]*)(?::\S+| [\w/-]+\.\w+| [\w-]+=.*| ?\{[^"{}]*\})?$/;
/** Where content shares the fence's line, only a well-known name is taken for its language. */
const TAG_BEFORE_CONTENT = /^(sql|json|yaml|xml|html|css|python|javascript|typescript|js|ts)\s+/;

/** Without blank lines at either end. The first line keeps its indentation. */
export function trimLines(text: string): string {
  return text.replace(/^\s*\n/, "").trimEnd();
}

interface Open {
  fence: string;
  indent: string;
  tag: string;
  start: number;
  lines: string[];
  /** Fences of the same length that are open inside a block of Markdown. */
  depth: number;
  /** The quotes of a Python string that is open, in which a fence is text. */
  quotes?: string;
}

const IN_PYTHON = /\\.|"""|'''|["'#]/g;

/** The triple quotes that are open after a line of Python. */
function quotesAfter(line: string, before: string | undefined): string | undefined {
  let open = before;
  for (const [token] of line.matchAll(IN_PYTHON)) {
    if (open) open = token.startsWith(open) ? undefined : open;
    else if (token === "#") break;
    else if (!token.startsWith("\\")) open = token;
  }
  return open?.length === 3 ? open : undefined;
}

/** The content of a line that closes the block, which may be none; otherwise undefined. */
function closing(open: Open, line: string): string | undefined {
  const { fence, indent, tag } = open;
  const bare = line.trim();
  if (bare.startsWith(fence)) {
    if (line.indexOf(fence) >= indent.length + 4) return undefined;
    if (/^(`+|~+)$/.test(bare)) {
      if (open.depth === 0) return "";
      open.depth--;
    } else if (/^(md|markdown)$/.test(tag)) open.depth++;
    return undefined;
  }
  const endsInFence = fence === "```" && /^[^`]*[^`\s]```$/.test(bare);
  return endsInFence && !/^(#|\/\/|\*)/.test(bare) ? line.trimEnd().slice(0, -3) : undefined;
}

/** The block that a line opens. `rest` is content that shares the line. */
function opening(line: string, offset: number): { open: Open; rest?: string } | undefined {
  const [mark = "", indent = "", fence] = OPENING.exec(line) ?? [];
  if (!fence) return undefined;
  const info = line.slice(mark.length).trim();
  const isInline = info.includes("`") && info.indexOf(fence) !== info.length - fence.length;
  // Tildes are also drawn as rules and around titles.
  if (isInline || (fence.startsWith("~") && !INFO.test(info))) return undefined;
  const named = info.includes("`") ? null : INFO.exec(info);
  const [label = "", tag = ""] = named ?? TAG_BEFORE_CONTENT.exec(info) ?? [];
  const start = offset + mark.length - fence.length;
  const open = { fence, indent, tag: tag.toLowerCase(), start, lines: [], depth: 0 };
  return named ? { open } : { open, rest: info.slice(label.length) };
}

/** The fenced blocks of a text, in order. The last need not be closed. */
export function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  let open: Open | undefined;
  const finish = ({ tag, lines, start }: Open, end: number, isClosed: boolean): void => {
    blocks.push({ tag, content: trimLines(lines.join("\n")), start, end, isClosed });
    open = undefined;
  };
  let end = -1;
  for (const line of text.split("\n")) {
    const offset = end + 1;
    end = offset + line.length;
    let last: string | undefined;
    let content: string | undefined = line;
    if (open) last = open.quotes ? undefined : closing(open, line);
    else {
      ({ open, rest: content } = opening(line, offset) ?? {});
      if (!open || content === undefined) continue;
      if (content.endsWith(open.fence)) last = content.slice(0, -open.fence.length);
    }
    const kept = last ?? content;
    if (/^py(thon)?3?$/.test(open.tag)) open.quotes = quotesAfter(kept, open.quotes);
    open.lines.push(kept.startsWith(open.indent) ? kept.slice(open.indent.length) : kept);
    if (last !== undefined) finish(open, end, true);
  }
  if (open) finish(open, text.length, false);
  return blocks;
}

/** The one block of a text, with the prose on each side; undefined if it has none or several. */
export function soleBlock(text: string): (Block & { before: string; after: string }) | undefined {
  const [block, another] = blocksIn(text);
  // A fence inside an unclosed block leaves in doubt where the block was meant to end.
  if (!block || another || (!block.isClosed && block.content.includes("```"))) return undefined;
  return {
    ...block,
    before: text.slice(0, block.start).trim(),
    after: text.slice(block.end).trim(),
  };
}
