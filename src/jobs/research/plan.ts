// Splits a question, once, into the facts that it asks for.
import type { Context } from "../../core/roles.js";
import { ask, defectOf } from "../../prompts/ask.js";
import { exampleTurns } from "../../prompts/prompt.js";
import { formulaFor, OPERAND } from "./measures.js";

const MAX_FACTS = 12;
/** "Debt to EBITDA" is not the measure that it mentions. */
const COMPOUND = / (less|minus|plus|over|to) (?!FY|\d)/i;
/** Any other line of prose is the model's own answer. */
const ASKS = /[?？؟]|#\d/;

const INSTRUCTIONS =
  "List what must be looked up in documents to answer the task, in as few lines as will do. Never answer it. A figure goes in square brackets, with whose it is and its period. #1 stands for the answer to line 1.";

const EXAMPLES = [
  ["When did the Tessin canal open?", "- When did the Tessin canal open?"],
  [
    "Who wrote the novel that the film Heat Haze is based on?",
    "- Which novel is the film Heat Haze based on?\n- Who wrote #1?",
  ],
  [
    "Are Ida Voss and Per Lund from the same country?",
    "- Which country is Ida Voss from?\n- Which country is Per Lund from?",
  ],
  ["Using only the balance sheet, give Orva's FY2011 goodwill.", "- [Orva goodwill FY2011]"],
  [
    "Compare Orva's and Lend's wages for Q3 2012",
    "- Difference = [Orva wages Q3 2012] - [Lend wages Q3 2012]",
  ],
  [
    "Is Lend's net margin improving in FY2012? If that is no useful measure, say why.",
    "- Net margin FY2012 = [Lend net income FY2012] / [Lend revenue FY2012] * 100\n- Net margin FY2011 = [Lend net income FY2011] / [Lend revenue FY2011] * 100",
  ],
  ["What drove Orva's costs in FY2011?", "- What drove Orva's costs in FY2011?"],
].map(([task = "", output = ""]) => ({ id: task, task, output }));

/** One fact that the question asks for. */
export interface Part {
  /** A question, or the name of a figure. "#1" stands for the first part's answer. */
  ask: string;
  isFigure: boolean;
}

/** What code is to work out. The operands of `formula` are parts, in square brackets. */
export interface Sum {
  name: string;
  formula: string;
}

export interface Plan {
  parts: Part[];
  sums: Sum[];
}

const operandsOf = (formula: string): string[] =>
  Array.from(formula.matchAll(OPERAND), ([, name = ""]) => name);

/** A line of figures, with a formula for each one that is itself worked out. */
function toSum(line: string, question: string, isOnlyLine: boolean): Sum | undefined {
  const [given = "", named] = line
    .split("=")
    .map((side) => side.trim())
    .reverse();
  const name = named?.replace(/[[\]]/g, "");
  const [first, ...others] = operandsOf(given);
  if (!first || !/^[\d\s.()+*/^-]*$/.test(given.replace(OPERAND, ""))) return undefined;
  const isLone = others.length === 0;
  // A bare figure among several may be an operand of the question's definition, and not what it defines.
  const isMeasure = isLone || (name && !COMPOUND.test(name));
  const known = isMeasure && formulaFor(name ?? first, name || isOnlyLine ? question : "");
  if (known) return { name: name ?? first, formula: known };
  // "a - b / b" is never meant as it is written.
  const meant = given.replace(/^(\[[^\]]*\] - (\[[^\]]*\]))(?= \/ \2)/, "($1)");
  const formula = meant.replace(OPERAND, (operand, figure: string) => {
    const inner = formulaFor(figure, "");
    return inner ? `(${inner})` : operand;
  });
  const shape = meant.replace(OPERAND, "a");
  const usual =
    shape === "a - a" ? "Difference" : /^a \/ a/.test(shape) && `Ratio of ${first} to ${others[0]}`;
  return { name: name ?? (isLone ? first : usual || "Result"), formula };
}

/** What cannot be read as a list of facts leaves the question whole. */
export function readPlan(reply: string, question: string): Plan {
  const lines = Array.from(reply.matchAll(/^\s*(?:[-*]|\d+\.) (.+)/gm), ([, line = ""]) => line);
  const parts = new Map<string, Part>();
  const sums: Sum[] = [];
  for (const line of lines) {
    const sum = toSum(line, question, lines.length === 1);
    if (!sum && !ASKS.test(line)) continue;
    const asks = sum ? operandsOf(sum.formula) : [line.replace(/[[\]]/g, "").trim()];
    for (const ask of asks) parts.set(ask, { ask, isFigure: sum !== undefined });
    if (sum && sum.formula !== `[${asks[0]}]`) sums.push(sum);
  }
  if (sums.length > 1 && /\byears? average\b/i.test(question)) {
    const total = sums.map(({ formula }) => formula).join(" + ");
    sums.push({ name: "Average", formula: `(${total}) / ${sums.length}` });
  }
  const [first] = parts.values();
  // A lone question in the model's words would only have lost something.
  if (!first || parts.size > MAX_FACTS || (parts.size === 1 && !first.isFigure))
    return { parts: [{ ask: question, isFigure: false }], sums: [] };
  return { parts: [...parts.values()], sums };
}

export function splitQuestion(context: Context, question: string): Promise<Plan> {
  const examples = exampleTurns(EXAMPLES.toReversed());
  return ask<Plan>(context, {
    name: "facts",
    temperature: 0,
    system: INSTRUCTIONS,
    constant: [examples],
    prompt: [examples, { label: "Task", text: question }],
    read(reply) {
      const defect = defectOf(reply);
      return defect ? { unreadable: defect } : { value: readPlan(reply.text, question) };
    },
  });
}
