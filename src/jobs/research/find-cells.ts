// Finds a figure among the cells of tables, or the column of a table that is asked for whole.
import type { Context } from "../../core/roles.js";
import { companyFinder, yearsIn } from "../../documents/filters.js";
import { lookUp, STATEMENT_TITLES } from "../../documents/glossary.js";
import { choose } from "../../roles/choose.js";
import { termsOf } from "../../search/terms.js";
import { type Cell, headingOf } from "./cells.js";
import { isOfPeriod, isUsualColumn, isWholeYearInstead } from "./columns.js";
import type { Source } from "./evidence.js";
import { captionOf } from "./excerpt.js";
import { figuresIn } from "./figures.js";
import { type Line, linesOf } from "./lines.js";
import { nameTerms } from "./row-names.js";

const MAX_OPTIONS = 4;
const NONE = "None of these";
/** Filings repeat their statements, under the same titles, for a part of the group. */
const OF_A_PART = /\b(guarant(ee|or)s?|obligors?|parent company)\b/i;
const RATE = /%|\b(rates?|percent(age)?|margins?|ratios?|share|growth|change|yield|return)\b/i;
const TABLE = /\b(statements?|sheets?|tables?)\b/i;

type CellLine = Line & { cell: Cell; amount: string };

function amountsOf(source: Source, ask: string): CellLine[] {
  const caption = captionOf(source);
  if (OF_A_PART.test(caption) && !OF_A_PART.test(ask)) return [];
  return linesOf(source)
    .filter((line): line is CellLine => line.amount !== undefined)
    .filter(({ cell }) => isOfPeriod(cell, ask, source.metadata))
    .filter(({ cell }) => !isWholeYearInstead(cell, caption, ask, source.metadata));
}

/** What `ask` says besides its company and its period. */
function subjectOf(ask: string, { metadata = {} }: Source): string[] {
  const company = nameTerms(companyFinder(ask)(metadata)?.join(" ") ?? "");
  return nameTerms(ask).filter((term) => !company.includes(term));
}

const isTitled = (source: Source, titles: readonly string[]): boolean => {
  const caption = ` ${termsOf(captionOf(source)).join(" ")} `;
  return titles.some((title) => caption.includes(` ${termsOf(title).join(" ")} `));
};

/** The cells under one heading of the table whose title is all that `ask` names. `sources` are best first. */
export function wholeColumn(ask: string, sources: readonly Source[]): Line[] {
  if (!TABLE.test(ask)) return [];
  const titles = lookUp(ask).titles.flat();
  const isMeant = (source: Source): boolean => {
    const known = nameTerms(`table ${isTitled(source, titles) ? titles : captionOf(source)}`);
    const isStatement = titles.length === 0 || isTitled(source, titles);
    return isStatement && subjectOf(ask, source).every((term) => known.includes(term));
  };
  const cells = sources
    .filter(isMeant)
    .flatMap((source) => amountsOf(source, ask).map((line) => ({ line, source })));
  const first =
    cells.find(({ line, source }) => isUsualColumn(line.cell, ask, source.metadata)) ?? cells[0];
  return cells
    .filter(
      ({ line, source }) =>
        source.file === first?.source.file &&
        source.page === first.source.page &&
        line.cell.column === first.line.cell.column,
    )
    .map(({ line }) => line);
}

interface Candidate {
  line: CellLine;
  /** Its row's label says nothing that was not asked for. */
  isExact: boolean;
  score: number;
}

function sizeOf({ line }: Candidate): number {
  const [figure] = figuresIn(line.amount);
  return (figure?.value ?? 0) * (figure?.scale ?? 1);
}

/** A label such as "Income (loss)" is either name. */
const bare = (label: string): string => label.replace(/ ?\([^)]*\)/g, "");

/** The cells whose heading has every word that was asked for, best first. */
export function candidatesFor(ask: string, sources: readonly Source[]): Candidate[] {
  const titles = lookUp(ask).titles.flat();
  const candidates = sources.flatMap((source) => {
    const subject = subjectOf(ask, source);
    const caption = nameTerms(captionOf(source));
    const place = isTitled(source, titles) ? 2 : Number(isTitled(source, STATEMENT_TITLES));
    return amountsOf(source, ask).flatMap((line): Candidate[] => {
      const { cell } = line;
      const label = nameTerms(bare(cell.row));
      const heading = [...label, ...nameTerms(headingOf(cell))];
      const lacking = subject.filter((term) => !heading.includes(term));
      if (lacking.length === subject.length || !lacking.every((term) => caption.includes(term)))
        return [];
      const section = nameTerms(bare(cell.section));
      // A section that supplies part of the name is part of the label.
      const isNeeded = section.some((term) => subject.includes(term) && !label.includes(term));
      // "Inventories: Raw materials" is only a part of the inventories.
      if (isNeeded && label.length > 0 && !label.some((term) => subject.includes(term))) return [];
      // Under such a heading, "Inventories" is not the inventories.
      if (!isNeeded && /^changes? in\b/i.test(cell.section)) return [];
      const name = isNeeded ? [...label, ...section] : label;
      const isStrayRate = line.amount.endsWith("%") && !RATE.test(ask);
      const extra = name.filter((term) => !subject.includes(term)).length + Number(isStrayRate);
      const isDated = yearsIn(ask).length === 0 || yearsIn(cell.column).length > 0;
      const merits = [
        -extra - 2 * lacking.length,
        4 * Number(isDated),
        2 * Number(isUsualColumn(cell, ask, source.metadata)),
        place,
        Number(/[a-z%]$/.test(line.amount)),
        0.5 * Number(/^total\b/i.test(cell.row)),
      ];
      const score = merits.reduce((sum, merit) => sum + merit);
      return [{ line, isExact: extra + lacking.length === 0 && isDated, score }];
    });
  });
  // Of rows that are labelled alike, the largest is the whole, and the others are its parts.
  return candidates.sort(
    (a, b) => Number(b.isExact) - Number(a.isExact) || b.score - a.score || sizeOf(b) - sizeOf(a),
  );
}

/**
 * The cell that gives a figure. The model is asked only if no row is labelled just as the figure was
 * named: offered "none" beside such a row, a small model often takes it.
 */
export async function findCell(
  context: Context,
  name: string,
  ask: string,
  sources: readonly Source[],
): Promise<Line | undefined> {
  const candidates = candidatesFor(ask, sources);
  const [best] = candidates;
  if (!best || best.isExact) return best?.line;
  const offered = candidates
    .filter((each, at) => candidates.findIndex((other) => sizeOf(other) === sizeOf(each)) === at)
    .slice(0, MAX_OPTIONS);
  const describe = ({ line }: Candidate): string => {
    const source = sources.find(({ n }) => n === line.n) as Source;
    const caption = captionOf(source).slice(-80);
    return `${headingOf(line.cell)}${caption && ` (${caption})`}`;
  };
  const { index } = await choose(context, name, {
    prompt: [{ label: "Wanted", text: ask }, "Which row of the tables gives that figure?"],
    options: [...offered.map(describe), NONE],
    temperature: 0,
  });
  return offered[index]?.line;
}
