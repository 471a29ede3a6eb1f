// Maps the financial terms that questions use to the terms that filings use.

const STATEMENTS = {
  income: [
    "statements of operations",
    "statements of income",
    "statements of earnings",
    "income statements",
  ],
  balance: ["balance sheets", "statements of financial position"],
  cash: ["statements of cash flows", "cash flow statements"],
};

export const STATEMENT_TITLES: string[] = Object.values(STATEMENTS).flat();

/** What is asked for, the words that a filing has for it or its parts, and the statements that hold it. */
const ENTRIES: [asked: RegExp, words: string, ...statements: (keyof typeof STATEMENTS)[]][] = [
  [
    /\b(income statement|statements? of (income|operations|earnings)|p&l|profit and loss)/i,
    "",
    "income",
  ],
  [/\b(balance sheet|financial position)/i, "", "balance"],
  [/\bcash[- ]?flow/i, "operating investing financing activities", "cash"],
  [/\b(revenues?|net sales|total sales|top[- ]?line)\b/i, "revenue sales", "income"],
  [/\b(net (income|profit|earnings|loss)|bottom[- ]line)/i, "net income earnings loss", "income"],
  [/\b(cogs|cost of goods)/i, "cost of sales", "income"],
  [/\bgross (margin|profit)/i, "gross profit sales revenue cost", "income"],
  [/\b(operating (margin|income|profit)|ebit)\b/i, "operating income sales revenue", "income"],
  [/\bebitda\b/i, "operating income depreciation amortization", "income", "cash"],
  [/\beps\b/i, "earnings per share diluted", "income"],
  [/\bsg&a\b/i, "selling general administrative"],
  [/\br&d\b/i, "research development"],
  [/\bd&a\b/i, "depreciation amortization", "cash"],
  [
    /\b(capex|capital (expenditure|spending))/i,
    "purchases property plant equipment capital spending",
    "cash",
  ],
  [/\b(pp&e|ppne|fixed assets?)\b/i, "property plant equipment", "balance"],
  [/\b((quick|current) ratio|working capital)/i, "current assets liabilities", "balance"],
  [
    /\b(total (assets|liabilities)|debt[- ]to[- ]equity)/i,
    "total assets liabilities equity",
    "balance",
  ],
  [
    /\b(inventory turnover|days (payable|sales|inventory))/i,
    "inventories payable receivable cost sales",
    "balance",
    "income",
  ],
  [
    /\b(return on (assets|equity)|ro[ae]|asset turnover)\b/i,
    "net income total assets equity",
    "balance",
    "income",
  ],
  [
    /\b(inventor(y|ies)|payables?|receivables?|AR|goodwill|long-term debt|current (assets|liabilities)|total equity)\b/i,
    "",
    "balance",
  ],
  [/\b(cost of (sales|revenue)|income taxes)\b/i, "", "income"],
  [/\b(cash from operat|operating activities|depreciation|dividends paid)/i, "", "cash"],
  [/\b(drove|drivers?)\b/i, "due primarily driven"],
  [/\bbuy-?backs?\b/i, "repurchases"],
  [/\b(lawsuits?|litigation)\b/i, "legal proceedings litigation"],
  [/\b(headcount|workforce|staff)\b/i, "employees"],
  [/\bceo\b/i, "chief executive officer"],
  [/\bcfo\b/i, "chief financial officer"],
];

/** The filing terms for the financial terms in `text`, and the titles of the statements with them. */
export function lookUp(text: string): { words: string; titles: string[][] } {
  const found = ENTRIES.filter(([asked]) => asked.test(text));
  const statements = new Set(found.flatMap(([, , ...names]) => names));
  return {
    words: found.map(([, words]) => words).join(" "),
    titles: Array.from(statements, (name) => STATEMENTS[name]),
  };
}
