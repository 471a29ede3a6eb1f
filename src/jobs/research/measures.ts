// What a measure is worked out from: as the question defines it, or else as textbooks do.
import { yearsIn } from "../../documents/filters.js";

/** A formula's operands are in square brackets. */
export const OPERAND = /\[([^[\]]+)\]/g;

const TEXTBOOK: [name: RegExp, definition: string][] = [
  [/gross (profit )?margins?/i, "(revenue - cost of sales) / revenue * 100"],
  [/operating (income |profit )?(% )?margins?/i, "operating income / revenue * 100"],
  [/net (income |profit )?margins?/i, "net income / revenue * 100"],
  [/EBITDA (% )?margins?/i, "(operating income + depreciation and amortization) / revenue * 100"],
  [/(?<!\badjusted.*)EBITDA/i, "operating income + depreciation and amortization"],
  [/effective tax rates?/i, "provision for income taxes / income before income taxes * 100"],
  [/(current|working capital) ratio/i, "total current assets / total current liabilities"],
  [/quick ratio/i, "(total current assets - inventories) / total current liabilities"],
  [/(net )?working capital/i, "total current assets - total current liabilities"],
  [/free cash ?flow|\bFCF\b/i, "net cash from operating activities - capex"],
  [/return on assets|\bROA\b/i, "net income / average total assets * 100"],
  [/return on equity|\bROE\b/i, "net income / average total equity * 100"],
  [/fixed asset turnover( ratio)?/i, "revenue / average property and equipment"],
  [/asset turnover( ratio)?/i, "revenue / average total assets"],
  [/inventory turnover( ratio)?/i, "cost of sales / average inventories"],
  [/days payables? outstanding|\bDPO\b/i, "365 * average accounts payable / cost of sales"],
  [/days sales outstanding|\bDSO\b/i, "365 * average accounts receivable / revenue"],
  [/days inventory outstanding|\bDIO\b/i, "365 * average inventories / cost of sales"],
  [/(dividend )?payout ratio/i, "dividends paid / net income"],
];

const DEFINES =
  /(?:\bdefine ([^.]{1,60}?)|([^.?:,]{0,60})\bdefined) as:? (.{3,300}?)(?:\.(?:\s|$)|\?|$)/gi;
const SPELT: [RegExp, string][] = [
  [/ divided by /gi, " / "],
  [/ (less|minus) /gi, " - "],
  [/ plus /gi, " + "],
  [/ (times|multiplied by) /gi, " * "],
];
const MARKS = /(\s-\s|[+*/()])/;
const YEAR = /\b(?:FY ?'?\d\d(?:\d\d)?|(?:19|20)\d\d)\b/gi;
const OVER_TWO_YEARS = /^(average|change in) (?:of )?/i;

/** A definition's words as operands, each with `whose` it is and a year. */
function toFormula(definition: string, whose: string): string {
  const inYear = (name: string, year: number): string => {
    const mark = /FY/i.test(`${whose} ${definition}`) ? "FY" : "";
    const bare = name.replace(YEAR, "").replace(/\bbetween\s+and\b/i, "");
    const words = year ? `${whose.replace(YEAR, "")} ${bare} ${mark}${year}` : `${whose} ${name}`;
    return `[${words.replace(/\s+/g, " ").trim()}]`;
  };
  const toOperand = (name: string): string => {
    if (!/\p{L}/u.test(name)) return name;
    const own = yearsIn(name);
    const years = (own.length > 0 ? own : yearsIn(whose)).map(Number);
    const year = Math.max(0, ...years);
    const [lead, kind = ""] = OVER_TWO_YEARS.exec(name) ?? [];
    if (!lead || !year) return inYear(name, year);
    const [now, before] = [year, own.length > 1 ? Math.min(...years) : year - 1].map((each) =>
      inYear(name.slice(lead.length), each),
    );
    return /average/i.test(kind) ? `((${now} + ${before}) / 2)` : `(${now} - ${before})`;
  };
  return SPELT.reduce((text, [from, to]) => text.replace(from, to), definition)
    .replace(/\[[^\]]*\]/g, "")
    .replace(/\(([^()+*/]*)\)/g, (group, inner: string) =>
      MARKS.test(inner) ? group : ` ${inner} `,
    )
    .split(MARKS)
    .map((piece) => piece.trim())
    .filter(Boolean)
    .map(toOperand)
    .join(" ")
    .replace(/(?<=\() | (?=\))/g, "");
}

const entryFor = (text: string): (typeof TEXTBOOK)[number] | undefined =>
  TEXTBOOK.find(([name]) => name.test(text));

/**
 * The formula for a figure such as "Acme quick ratio FY2022", if it is a measure that is worked out.
 * Where the question's definitions build on one another, the model must write the formula.
 */
export function formulaFor(figure: string, question: string): string | undefined {
  const entry = entryFor(figure);
  const [name, textbook] = entry ?? [];
  const definitions = [...question.matchAll(DEFINES)];
  if (definitions.length > 1) return undefined;
  const [, before, defined = before ?? "", own] = definitions[0] ?? [];
  const whose = name ? figure.replace(name, "") : (figure.match(YEAR)?.[0] ?? "");
  const isOfAnother = entryFor(defined) !== undefined && entryFor(defined) !== entry;
  if (own === undefined || isOfAnother) return textbook && toFormula(textbook, whose);
  const formula = toFormula(own, whose);
  if (!MARKS.test(formula.replace(OPERAND, "a"))) return undefined;
  const isPercent = /%|percent/i.test(question) && formula.includes(" / ") && !/\b100\b/.test(own);
  return isPercent ? `(${formula}) * 100` : formula;
}
