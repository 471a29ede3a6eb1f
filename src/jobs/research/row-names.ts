// Puts the name of a figure and the label of a row into the same words, so that code can compare them.
import { termsOf } from "../../search/terms.js";

const PROPERTY = "property(?:,? plant,?)? (?:and|&) equipment";
const SAME: [RegExp, string][] = [
  [/[()®™]|\b(stock|share)holders['’]?|\b(FY'?\d*|Q[1-4]\d*|H[12]|\d+(Q[1-4])?)\b/gi, ""],
  [/\bcosts? of (goods( sold)?|sales|revenues?|products sold)\b/gi, "cogs"],
  [/\b(sales|turnover|top[- ]?line)\b/gi, "revenue"],
  [/\beps\b/gi, "income per share"],
  [/\b(provision for income tax(es)?|income tax (expense|provision))/gi, "tax provision"],
  [/\bbefore (provision for |tax provision)?(income )?(tax(es)?)?/gi, "pretax "],
  [/\b(earnings|profit|loss)\b/gi, "income"],
  [
    new RegExp(
      `\\bcapital (expenditures?|spending)|\\b(purchases?|payments|additions) [a-z ]{2,20}${PROPERTY}`,
      "gi",
    ),
    "capex",
  ],
  [new RegExp(`\\b(${PROPERTY}|pp&e|ppne|fixed assets)`, "gi"), "ppe"],
  [/\br&d\b/gi, "research development"],
  [/\bsg&a\b/gi, "selling general administrative"],
  [/\bd&a\b/gi, "depreciation amortization"],
  [/\b(development|administrative|marketing|amortization|compensation) expenses?/gi, "$1"],
  [/\bA\/?R\b/g, "receivable"],
  [/\bA\/?P\b/g, "payable"],
  [/\bpaid\b/gi, "payments"],
  [/\b(common )?stock\b/gi, "share"],
  // These are stop words, but often the only difference between two labels.
  [/\bother\b/gi, "miscellaneous"],
  [/\bnon-/gi, "non"],
];

/** One label has them and another not, for the same figure. */
const IDLE =
  termsOf(`total net amount value balance end year quarter fiscal usd dollars thousands millions
  billions unadjusted provided generated used activities flow accounts spend company`);

export const nameTerms = (text: string): string[] =>
  termsOf(SAME.reduce((plain, [from, to]) => plain.replace(from, to), text)).filter(
    (term) => !IDLE.includes(term),
  );
