import { NUMBER_WORDS } from "../../search/terms.js";
import { type Cell, cellsByLine } from "./cells.js";
import { sentencesOf } from "./claims.js";
import { declaredScales, type Figure, figuresIn } from "./figures.js";
import { currenciesIn } from "./units.js";

/** A figure of a passage, with what the passage says it is. */
export interface Fact extends Figure {
  /** The row or sentence that holds it. */
  line: string;
  /** In a sentence: the words since the figure before it. */
  lead: string;
  /** What it may be multiplied by. Empty where the passage does not say. */
  scales: number[];
  /** Set for a figure of a table, other than in a label. */
  cell?: Cell;
  /** True for a bare number that may be a percentage: tables often put % on the first row only. */
  mayBePercent: boolean;
}

const NUMBER_WORD = new RegExp(`\\b(${NUMBER_WORDS.join("|")})\\b`, "gi");

/** At the word's own length, so that places in the sentence stay as they are. */
const toDigits = (word: string): string =>
  `${NUMBER_WORDS.indexOf(word.toLowerCase())}`.padStart(word.length);

/** The words between a figure and the one before it that is no year. */
export function leadsOf(figures: readonly Figure[], text: string): string[] {
  let from = 0;
  return figures.map(({ index, end, isYear }) => {
    const lead = text.slice(from, index);
    if (!isYear) from = end;
    return lead;
  });
}

export function factsIn(passage: string, isComma: boolean): Fact[] {
  const declared = declaredScales(passage);
  const lines = passage.split("\n");
  const mayBePercent = /%|percent/i.test(passage);
  const currencies = currenciesIn(passage);
  const currency = currencies.length === 1 ? currencies[0] : undefined;
  const rows = cellsByLine(lines);
  return lines.flatMap((line, index): Fact[] => {
    const cells = rows[index] ?? [];
    if (cells.length === 0) {
      return sentencesOf(line).flatMap((sentence) => {
        const figures = figuresIn(sentence.replace(NUMBER_WORD, toDigits), isComma);
        const leads = leadsOf(figures, sentence);
        return figures.map((figure, position) => ({
          ...figure,
          line: sentence,
          lead: leads[position] ?? "",
          scales: figure.scale ? [figure.scale] : declared,
          // A table that was flattened has a cell on each line.
          mayBePercent:
            mayBePercent &&
            !figure.currency &&
            (line.startsWith("|") || sentence.length <= figure.text.length + 2),
        }));
      });
    }
    const { row = "", section = "" } = cells[0] ?? {};
    const isKind = /^(basic|diluted)$/i.test(row);
    const label = isKind && section ? section : row;
    // "In millions, except shares, which are in thousands": only a count of shares takes the second.
    const isShareCount = /\bshares\b/i.test(label) || (isKind && !/per .*share/i.test(label));
    const own = declaredScales(row);
    const scales =
      /per (\w+ )?share/i.test(label) && !isShareCount
        ? [1]
        : own.length > 0
          ? own
          : isShareCount
            ? declared
            : declared.slice(0, 1);
    return cells.flatMap((cell) =>
      figuresIn(cell.text.replace(/\b(three|six|nine|twelve)\b/gi, toDigits), isComma).map(
        (figure) => ({
          ...figure,
          currency: figure.currency ?? currency,
          line,
          lead: "",
          scales: figure.scale ? [figure.scale] : scales,
          cell: cell.position > 0 ? cell : undefined,
          mayBePercent: mayBePercent && !figure.currency && figure.value < 1000,
        }),
      ),
    );
  });
}

/** The year that heads a fact's column. */
export function yearOf({ cell }: Fact): number | undefined {
  const years = cell?.column.match(/(?<!\d)(19|20)\d\d(?!\d)/g) ?? [];
  return new Set(years).size === 1 ? Number(years[0]) : undefined;
}
