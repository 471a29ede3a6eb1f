import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { PDF_OPTIONS } from "../../system/pdf-text.js";
import { type Block, captionAfter, type Reading, UNITS } from "../blocks.js";
import { OCR_REMEDY, recognise } from "./ocr.js";
import { type Region, regionsOf } from "./pdf-columns.js";
import { type Line, linesOf, type Run, textOf } from "./pdf-lines.js";
import { findTables } from "./pdf-tables.js";

/** A page of a scan has at most a stamp or a page number. */
const MAX_CHARS_OF_SCAN = 60;
/** Stands for a hyphen at the end of a line, until it is known whether the word has one. */
const LINE_END_HYPHEN = "\u00ad";

function joined(text: string, next: string): string {
  if (/\p{L}-$/u.test(text))
    return /^\p{Ll}/u.test(next) ? text.slice(0, -1) + LINE_END_HYPHEN + next : text + next;
  return /[\p{sc=Han}\p{sc=Hiragana}，。]$/u.test(text) ? text + next : `${text} ${next}`;
}

/** A word that was split over two lines keeps its hyphen if the document has it so, or has its halves as words. */
function settleHyphens(blocks: Block[]): void {
  const prose = blocks.filter((block) => block.kind !== "table");
  if (!prose.some(({ text }) => text.includes(LINE_END_HYPHEN))) return;
  const words = new Set(
    prose.flatMap(({ text }) => text.toLowerCase().match(/[\p{L}\u00ad-]+/gu) ?? []),
  );
  const settled = (text: string): string =>
    text.replace(/(?<!\p{L})(\p{L}+)\u00ad(\p{L}*)/gu, (_all, a: string, b: string) => {
      const has = (word: string): boolean => words.has(word.toLowerCase());
      return !has(a + b) && (has(`${a}-${b}`) || (has(a) && has(b))) ? `${a}-${b}` : a + b;
    });
  for (const block of blocks) {
    if (block.kind === "table") block.caption = settled(block.caption);
    else block.text = settled(block.text);
  }
}

function addProse(lines: readonly Line[], page: number, isColumn: boolean, blocks: Block[]): void {
  const widthOf = ({ cells }: Line): number => (cells.at(-1) as Run).right - (cells[0] as Run).left;
  const full = 0.7 * Math.max(isColumn ? 0 : 300, ...lines.map(widthOf));
  // A sentence may go on from the foot of the column before.
  const last = blocks.at(-1);
  let open = isColumn && last?.kind === "text" && last.page === page ? last : undefined;
  for (const [index, line] of lines.entries()) {
    const text = textOf(line);
    if (/^(table of contents|[^\p{L}\p{N}]+)$/iu.test(text)) continue;
    const before = lines[index - 1];
    const statesUnits = text.startsWith("(") && UNITS.test(text);
    const isClose = before && line.y - before.y < 1.6 * line.size;
    const isMidSentence =
      open &&
      isColumn &&
      (isClose || !before) &&
      !/[.!?:。]["”’)]?$/.test(open.text) &&
      (/^\p{Ll}/u.test(text) || !before);
    if (open && !statesUnits && ((isClose && widthOf(before) >= full) || isMidSentence)) {
      open.text = joined(open.text, text);
    } else if (
      text.length < 100 &&
      (widthOf(line) < full || /^[^a-z]{20}/.test(text)) &&
      /^[A-Z].*[A-Za-z)\d]$/.test(text) &&
      /[A-Za-z]{4}/.test(text) &&
      line.cells.length <= 2
    ) {
      blocks.push({ kind: "heading", page, text });
      open = undefined;
    } else {
      open = { kind: "text", page, text };
      blocks.push(open);
    }
  }
}

function addRegion({ runs, isColumn }: Region, page: number, blocks: Block[]): void {
  const lines = linesOf(runs);
  let next = 0;
  for (const { start, end, header, rows } of findTables(lines)) {
    addProse(lines.slice(next, start), page, isColumn, blocks);
    let caption = captionAfter(blocks, page);
    // A table continued after a page break or a line of text keeps its first caption and header.
    const earlier = blocks.slice(-4).findLast((block) => block.kind === "table");
    const runsOn =
      earlier &&
      earlier.page >= page - 1 &&
      earlier.header.length === header.length &&
      !header.some(Boolean);
    if (runsOn) caption = earlier.caption;
    blocks.push({ kind: "table", page, caption, header: runsOn ? earlier.header : header, rows });
    next = end;
  }
  addProse(lines.slice(next), page, isColumn, blocks);
}

export async function readPdf(bytes: Uint8Array): Promise<Reading> {
  const { Util, OPS } = await getResolvedPDFJS();
  const document = await getDocumentProxy(new Uint8Array(bytes), PDF_OPTIONS).catch(
    (error: Error) => {
      throw new Error(
        error.name === "PasswordException"
          ? "it is locked with a password. Save a copy without one."
          : `it is not a sound PDF (${error.message.replace(/\.$/, "")}). Get it again.`,
      );
    },
  );
  try {
    const blocks: Block[] = [];
    const unreadPages: number[] = [];
    const charsIn = (runs: Run[]): number => runs.reduce((sum, { text }) => sum + text.length, 0);
    for (let number = 1; number <= document.numPages; number++) {
      const page = await document.getPage(number);
      const { transform } = page.getViewport({ scale: 1 });
      let [level, turned]: [Run[], Run[]] = [[], []];
      for (const item of (await page.getTextContent()).items) {
        if (!("str" in item) || !item.str.trim()) continue;
        const [a = 0, b = 0, c = 0, d = 0, left = 0, y = 0] = Util.transform(
          transform,
          item.transform,
        );
        const text = item.str.replace(/\s+/g, " ").trim();
        const run = { text, left, right: left + item.width, y, size: Math.hypot(c, d) || 1 };
        (Math.abs(b) > Math.abs(a) ? turned : level).push(run);
      }
      if (charsIn(level) + charsIn(turned) <= MAX_CHARS_OF_SCAN) {
        const { fnArray } = await page.getOperatorList();
        const pictures = [
          OPS.paintImageXObject,
          OPS.paintImageMaskXObject,
          OPS.paintInlineImageXObject,
        ];
        // Some scans are traced into outlines.
        const isScan = fnArray.some((step) => pictures.includes(step)) || fnArray.length > 500;
        const seen = isScan ? await recognise(bytes, number).catch(() => []) : [];
        if (charsIn(seen) > charsIn(level)) level = seen;
        else if (isScan) unreadPages.push(number);
      }
      for (const region of regionsOf(level)) addRegion(region, number, blocks);
      // Text up a margin would otherwise land in the middle of a sentence.
      if (turned.length > 0)
        blocks.push({ kind: "text", page: number, text: turned.map(({ text }) => text).join(" ") });
      page.cleanup();
    }
    if (blocks.length === 0 || unreadPages.length === document.numPages)
      throw new Error(`it is scanned, and no text was read from its pages. ${OCR_REMEDY}`);
    settleHyphens(blocks);
    return {
      blocks,
      metadata: unreadPages.length > 0 ? { unreadPages: unreadPages.join(", ") } : {},
    };
  } finally {
    await document.loadingTask.destroy();
  }
}
