// What code writes of an answer: each chosen figure with its heading, the arithmetic, and whole tables.
import { NUMBER_WORDS } from "../../search/terms.js";
import { type Figure, figuresIn } from "./figures.js";
import { evaluate, formulasIn } from "./formula.js";
import type { Line } from "./lines.js";
import { OPERAND } from "./measures.js";
import type { Sum } from "./plan.js";

/** A figure that was found: as "-$1,234 million", with the name that it was sought by and its passage. */
export interface Amount {
  ask: string;
  text: string;
  n: number;
}

/** Accounts show what is paid out as negative, where a formula means its size. */
const OUTLAY =
  /\b(costs?|cogs|expenses?|capex|expenditures?|spending|purchases?|paid|payments?|dividends?|repurchases?|provision)\b/i;

function placesAsked(question: string): number | undefined {
  const [, count] = /\b(\d|zero|one|two|three|four) decimal/i.exec(question) ?? [];
  return count && /\D/.test(count)
    ? NUMBER_WORDS.indexOf(count.toLowerCase())
    : count
      ? +count
      : undefined;
}

const amountOf = ({ value, scale = 1, sign }: Figure): number =>
  value * scale * (sign === "minus" ? -1 : 1);

function calculate(formula: string, valueFor: (ask: string) => number): number {
  const text = formula.replace(OPERAND, (_, ask: string) => `(${valueFor(ask).toFixed(6)})`);
  const [whole] = formulasIn(text, figuresIn(text));
  return whole ? evaluate(whole.expression, amountOf) : Number.NaN;
}

export interface Working {
  name: string;
  result: string;
  /** As "Margin = $2 million / $8 million × 100 = 25.0% [1]". */
  text: string;
}

/** Undefined if an operand is missing or it has no value. */
export function workedOut(
  { name, formula }: Sum,
  amounts: readonly Amount[],
  question: string,
): Working | undefined {
  const operands = new Map<string, Amount & { figure: Figure }>();
  for (const [, ask = ""] of formula.matchAll(OPERAND)) {
    const amount = amounts.find((each) => each.ask === ask);
    const text = OUTLAY.test(ask) ? amount?.text.replace(/^-/, "") : amount?.text;
    const [figure] = figuresIn(text ?? "");
    if (!amount || !text || !figure) return undefined;
    operands.set(ask, { ...amount, text, figure });
  }
  const figureOf = (ask: string): Figure => operands.get(ask)?.figure as Figure;
  const [value, doubled] = [1, 2].map((times) =>
    calculate(formula, (ask) => times * amountOf(figureOf(ask))),
  ) as [number, number];
  const [first] = operands.values();
  if (!first || !Number.isFinite(value)) return undefined;

  // A result has its operands' unit if it doubles with them, and none if it stays. Anything else is nonsense.
  const [hasUnit, isRatio] = [2 * value, value].map(
    (expected) => Math.abs(doubled - expected) <= 1e-9 * Math.abs(value),
  );
  // A table that leaves out its unit would otherwise be out by a million. A price in cents has none.
  const sums = [...operands.values()].filter(
    ({ figure, text }) => figure.currency && !/\.\d\d$/.test(text),
  );
  const isMixed =
    sums.some(({ figure }) => !figure.scale) && sums.some(({ figure }) => figure.scale);
  if (!(hasUnit || isRatio) || isMixed) return undefined;
  const isPercent = hasUnit ? first.figure.isPercent : /\*\s*100\b|\b100\s*\*/.test(formula);
  const size = Math.abs(value) / (hasUnit ? (first.figure.scale ?? 1) : 1);
  const places = placesAsked(question) ?? (isPercent && size >= 1 ? 1 : 2);
  const digits = size.toLocaleString("en-US", {
    minimumFractionDigits: hasUnit ? 0 : places,
    maximumFractionDigits: places,
  });
  const result = hasUnit
    ? first.text.replace(/^-/, "").replace(/\d[\d,.]*/, digits)
    : `${digits}${isPercent ? "%" : ""}`;
  const filled = formula.replace(OPERAND, (_, ask: string) =>
    (operands.get(ask)?.text ?? "").replace(/^-.*/, "($&)"),
  );
  const cites = [...new Set(Array.from(operands.values(), ({ n }) => n))].sort((a, b) => a - b);
  const signed = `${value < 0 ? "-" : ""}${result}`;
  const text = `${name} = ${filled.replaceAll("*", "×")} = ${signed} [${cites.join(", ")}]`;
  return { name, result: signed, text };
}

/** In words, how each value stands to the next or, if it is alone, to zero: a small model misreads that from digits. */
export function comparisons(values: readonly Pick<Working, "name" | "result">[]): string[] {
  const sizes = values.map(({ result }) => figuresIn(result).map(amountOf)[0] ?? Number.NaN);
  if (values.length === 1)
    return values.map(
      ({ name }) => `${name} is ${Number(sizes[0]) < 0 ? "negative" : "positive"}.`,
    );
  return values.slice(1).map((next, at) => {
    const lead = Number(sizes[at]) - Number(sizes[at + 1]);
    const word = lead > 0 ? "higher than" : lead < 0 ? "lower than" : "the same as";
    return `${values[at]?.name} is ${word} ${next.name}.`;
  });
}

/** One column of a table, row by row. */
export function columnOf(lines: readonly Line[]): string {
  const rows = lines.map(({ cell, amount, n }) => {
    const label = [cell?.section, cell?.row].filter(Boolean).join(": ");
    return `| ${label} | ${amount} [${n}] |`;
  });
  return [`| | ${lines[0]?.cell?.column} |`, "| --- | ---: |", ...rows].join("\n");
}
