// Reads the arithmetic that a claim writes out, and evaluates it.
import { withoutCitations } from "./claims.js";
import type { Figure } from "./figures.js";

type Operator = "+" | "-" | "*" | "/" | "^";
type Token = Figure | Operator | "(" | ")";

export type Expression =
  | { figure: Figure }
  | { negated: Expression }
  | { operator: Operator; left: Expression; right: Expression };

export interface Formula {
  expression: Expression;
  /** Its figures, in order. */
  figures: Figure[];
  /** What the claim says that it comes to. */
  result?: Figure;
}

const SPELLINGS: [RegExp, Token][] = [
  [/^(\+|plus\b)/, "+"],
  [/^([-−–]|minus\b|less\b)/, "-"],
  [/^([*×·]|x\b|times\b|multiplied by\b)/, "*"],
  [/^([/÷]|divided by\b)/, "/"],
  [/^\^/, "^"],
  [/^[([]/, "("],
  [/^[)\]]/, ")"],
];
const EQUALS =
  /^[\s)\]]*(=|≈|,? ?(which )?(is|equals|gives|leaves?|yields))[\s(]*(about|approximately|roughly|~)?\s*$/;
const RESULT_BEFORE = /^[^\d.;]{0,30}(:|=|≈|\b(as|i\.e\.,?)|\()[\s([-]*$/;

const LATEX: [RegExp, string][] = [
  [/\\(?:text|mathrm|mathbf|textbf)\{([^{}]*)\}/g, "$1"],
  [/\{,\}/g, ","],
  [/\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}/g, "(($1) / ($2))"],
  [/\^\{([^{}]*)\}/g, "^($1)"],
  [/\\(times|cdot)/g, "×"],
  [/\\div/g, "÷"],
  [/\\approx/g, "≈"],
  [/\\(?:left|right|[()[\],;]|(?=[%$]))/g, ""],
];

/** With plain arithmetic in place of LaTeX's. */
export const withPlainMath = (text: string): string =>
  text.includes("\\") ? LATEX.reduce((plain, [from, to]) => plain.replace(from, to), text) : text;

/** The marks at the start of a text, and what follows them. */
function marksIn(text: string): { tokens: Token[]; rest: string } {
  const tokens: Token[] = [];
  for (let rest = text; ; ) {
    rest = rest.replace(/^[\s$€£]+/, "");
    const [pattern, token] = SPELLINGS.find(([each]) => each.test(rest)) ?? [];
    if (!pattern || !token) return { tokens, rest };
    tokens.push(token);
    rest = rest.replace(pattern, "");
  }
}

const isOperator = (token: Token | undefined): boolean =>
  typeof token === "string" && "+-*/^".includes(token);

/** The expression that the tokens start with, if they are one; brackets around it all need not match. */
function parse(given: readonly Token[]): Expression | undefined {
  const count = (mark: Token): number => given.filter((token) => token === mark).length;
  const excess = count("(") - count(")");
  const tokens = [
    ...Array<Token>(Math.max(0, -excess)).fill("("),
    ...given,
    ...Array<Token>(Math.max(0, excess)).fill(")"),
  ];
  let at = 0;
  const factor = (): Expression | undefined => {
    const token = tokens[at++];
    if (typeof token === "object") return { figure: token };
    const inner = token === "-" ? factor() : token === "(" ? sum() : undefined;
    if (token === "-") return inner && { negated: inner };
    return tokens[at++] === ")" ? inner : undefined;
  };
  const chain = (operators: string, part: () => Expression | undefined): Expression | undefined => {
    let left = part();
    while (left && isOperator(tokens[at]) && operators.includes(tokens[at] as string)) {
      const [operator, right] = [tokens[at++] as Operator, part()];
      left = right && { operator, left, right };
    }
    return left;
  };
  const sum = (): Expression | undefined =>
    chain("+-", () => chain("*/", () => chain("^", factor)));
  const whole = sum();
  return at === tokens.length ? whole : undefined;
}

export function formulasIn(claim: string, figures: readonly Figure[]): Formula[] {
  /** The text before a figure, or after the last. */
  const gap = (at: number): string =>
    withoutCitations(claim.slice(figures[at - 1]?.end ?? 0, figures[at]?.index)).replaceAll(
      "**",
      "",
    );
  const formulas: Formula[] = [];
  for (let first = 0, last = 0; first < figures.length; first = ++last) {
    const opening =
      /[-−([\s$]*$/.exec(gap(first).slice(-30))?.[0].replace(/^\s*[-−]\s(?!\()/, "") ?? "";
    const tokens: Token[] = [...marksIn(opening).tokens, figures[first] as Figure];
    for (let next = figures[last + 1]; next; next = figures[++last + 1]) {
      const { tokens: marks, rest } = marksIn(gap(last + 1));
      const isJoined = marks.some(isOperator);
      // In "5 -3", the minus was read as the figure's own.
      const isDifference = next.sign === "minus" && marks.every((mark) => mark === ")");
      if (rest || !(isJoined || isDifference)) break;
      tokens.push(...marks, ...(isJoined ? [] : ["+" as const]), next);
    }
    if (last === first) continue;
    const closing = marksIn(/^[\s)\]]*/.exec(gap(last + 1))?.[0] ?? "").tokens;
    const expression = parse([...tokens, ...closing]);
    const own = figures.slice(first, last + 1);
    const stated = figures.slice(0, first).findLast(({ isYear }) => !isYear);
    const between = stated
      ? withoutCitations(claim.slice(stated.end, own[0]?.index)).replace(/\b(19|20)\d\d\b/g, "")
      : "";
    const isRange =
      own.length === 2 && /^\s?[-–]\s?$/.test(gap(last)) && !/=[\s(]*$/.test(gap(first));
    const result =
      EQUALS.test(gap(last + 1)) && !(isRange && !/[=≈]/.test(gap(last + 1)))
        ? figures[last + 1]
        : RESULT_BEFORE.test(between) &&
            !(isRange && /^[-–]$/.test(gap(last)) && !/=/.test(between))
          ? stated
          : undefined;
    if (expression && (result || !isRange) && !own.every(({ isYear }) => isYear))
      formulas.push({ expression, figures: own, result });
  }
  // In "a + b = c / 2 = d", what follows the first sign is no result but a further formula.
  const operands = new Set(formulas.flatMap((formula) => formula.figures));
  return formulas.map((formula) =>
    formula.result && operands.has(formula.result) ? { ...formula, result: undefined } : formula,
  );
}

/** `amountOf` gives a figure's amount, with its sign. */
export function evaluate(expression: Expression, amountOf: (figure: Figure) => number): number {
  if ("figure" in expression) return amountOf(expression.figure);
  if ("negated" in expression) return -evaluate(expression.negated, amountOf);
  const [a, b] = [evaluate(expression.left, amountOf), evaluate(expression.right, amountOf)];
  return { "+": a + b, "-": a - b, "*": a * b, "/": a / b, "^": a ** b }[expression.operator];
}

/** The parts of `a - b` or of `(a - b) / base`, also if that is multiplied by 100. */
export function asChange(
  expression: Expression,
): { a: Figure; b: Figure; base?: Figure } | undefined {
  if (!("operator" in expression)) return undefined;
  const { operator, left, right } = expression;
  if (!("figure" in right)) return undefined;
  if (operator === "-") return "figure" in left ? { a: left.figure, b: right.figure } : undefined;
  const inner =
    operator === "/" || (operator === "*" && right.figure.value === 100)
      ? asChange(left)
      : undefined;
  return inner && operator === "/" ? { ...inner, base: right.figure } : inner;
}
