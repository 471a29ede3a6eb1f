// Cuts passages down to the lines that may answer a question: reading is most of a model's cost.
import { estimateTokens } from "../../core/text.js";
import { lookUp } from "../../documents/glossary.js";
import { termsOf } from "../../search/terms.js";
import { claimsIn, withoutCitations } from "./claims.js";
import { isOfPeriod } from "./columns.js";
import type { Source } from "./evidence.js";
import { type Line, linesOf } from "./lines.js";
import { share } from "./rows.js";

/** What a line gains from its passage's rank, from the sentence beside it, and from its row being named in full. */
const WEIGHTS = { rank: 0.6, neighbour: 0.4, row: 0.5 };

/** A cell holds no reason. */
const ASKS_WHY = /^\W*why\b|\b(drove|drivers?|reasons?|caused?)\b/i;
const LINES_A_CLAIM = 3;

/** Many models take a token for each digit. */
const tokensOf = ({ text }: Line): number =>
  estimateTokens(text) + 0.3 * (text.match(/\d/g)?.length ?? 0) + 2;

/** What stands above a passage's table, or else its first line if that is short enough for a heading. */
export function captionOf({ text }: Source): string {
  const isTable = text.includes("\n|");
  const [first = "", rest] = text.split(isTable ? "\n|" : "\n");
  if (isTable)
    return first
      .replace(/\([^)]*\)/g, "")
      .replace(/\s+/g, " ")
      .trim()
      .slice(-160);
  return rest !== undefined && first.length <= 100 ? first.replace(/^#+ /, "") : "";
}

/** The lines of `sources`, which are best first, by how much of the query's rare words they have. Cells of another period than the question's are left out. */
export function rankedLines(query: string, question: string, sources: readonly Source[]): Line[] {
  const passages = sources.map((source) => {
    const title = termsOf(captionOf(source));
    return linesOf(source)
      .filter(({ text }) => text.replace(/^#+ /, "") !== captionOf(source))
      .filter(({ cell }) => !cell || isOfPeriod(cell, question, source.metadata))
      .map((line) => ({ line, title, terms: termsOf(line.text) }));
  });
  const all = passages.flat();
  const weights = termsOf(`${query.replace(/\bFY(?=\d)/gi, "")} ${lookUp(question).words}`).flatMap(
    (term) => {
      const having = all.filter(({ terms }) => terms.includes(term)).length;
      return having > 0 ? { term, weight: Math.log(1 + all.length / having) } : [];
    },
  );
  const whole = weights.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const coverOf = ({ title, terms }: (typeof all)[number]): number =>
    weights.reduce(
      (sum, { term, weight }) =>
        sum + (terms.includes(term) ? weight : title.includes(term) ? weight / 2 : 0),
      0,
    ) / whole;
  return passages
    .flatMap((lines, rank) => {
      const covers = lines.map(coverOf);
      return lines.map(({ line }, at) => {
        const beside = line.cell
          ? WEIGHTS.row * (share(line.cell.row, question) ** 2 - Number(ASKS_WHY.test(question)))
          : WEIGHTS.neighbour * Math.max(covers[at - 1] ?? 0, covers[at + 1] ?? 0);
        return { line, score: (covers[at] as number) + beside + WEIGHTS.rank / (1 + rank) };
      });
    })
    .sort((a, b) => b.score - a.score)
    .map(({ line }) => line);
}

/** The first lines that fit in `tokens`, and at least one. */
export function fitLines(lines: readonly Line[], tokens: number): Line[] {
  let left = tokens;
  return lines.filter((line, index) => {
    left -= tokensOf(line);
    return left >= 0 || index === 0;
  });
}

/** Each passage with just these of its lines, in their own order and under its caption. */
export function excerptsOf(lines: readonly Line[], sources: readonly Source[]): Source[] {
  return [...new Set(lines.map(({ n }) => n))].flatMap((n) => {
    const source = sources.find((each) => each.n === n);
    const own = lines.filter((line) => line.n === n).sort((a, b) => a.at - b.at);
    const texts = new Set([source && captionOf(source), ...own.map(({ text }) => text)]);
    return source ? { ...source, text: [...texts].filter(Boolean).join("\n") } : [];
  });
}

/** For each sentence of an answer, the lines that have most of its words, and above all those that the question lacks. */
export function linesBehind(answer: string, question: string, lines: readonly Line[]): Line[] {
  const asked = termsOf(question);
  const behind = claimsIn(withoutCitations(answer)).flatMap(({ text }) => {
    const terms = termsOf(text);
    const scoreOf = (line: Line): number =>
      termsOf(line.text).reduce(
        (sum, term) => sum + (terms.includes(term) ? (asked.includes(term) ? 1 : 2) : 0),
        0,
      );
    return lines
      .map((line) => ({ line, score: scoreOf(line) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, LINES_A_CLAIM)
      .map(({ line }) => line);
  });
  return [...new Set(behind)];
}
