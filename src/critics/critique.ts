import { isRecord } from "../core/codec.js";
import type { JsonSchema, Reply } from "../core/model.js";
import { toJson } from "../core/text.js";
import { type Issue, isScore, MAX_SCORE, SEVERITIES, type Severity } from "../core/verdict.js";
import { defectOf, type Reading } from "../prompts/ask.js";
import { findJson, unwrapToolCall } from "../prompts/json.js";

interface Critique {
  score: number;
  issues: Issue[];
}

/** Issues come first, so that a model finds its reasons before it commits to a score. */
export const CRITIQUE_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    issues: {
      type: "array",
      maxItems: 8,
      items: {
        type: "object",
        properties: {
          criterion: { type: "string" },
          problem: { type: "string" },
          severity: { type: "string", enum: SEVERITIES },
        },
        required: ["criterion", "problem", "severity"],
        additionalProperties: false,
      },
    },
    score: { type: "integer", enum: Array.from({ length: MAX_SCORE + 1 }, (_, score) => score) },
  },
  required: ["issues", "score"],
  additionalProperties: false,
};

const NUMBER = String.raw`-?\d+(?:\.\d+)?`;
const SCORE = `(${NUMBER}) ?(%|(?:/|out of|of) ?(${NUMBER}))?`;
const SCORE_ALONE = new RegExp(`^${SCORE}$`, "i");
/** `**Score: 4/10**`, but not a range, a decimal comma, or a number that only follows the word. */
const SCORE_IN_PROSE = new RegExp(
  String.raw`\b(?:score|rating)\b[* ]{0,4}[:=][*\s]{0,6}${SCORE}(?![\d/%]|[.,]\d| ?(?:-|–|to|or|/|of|out of) ?\d)`,
  "gi",
);

function scaled([, number, unit, outOf]: RegExpMatchArray): number {
  const scale = unit === "%" ? 100 : Number(outOf ?? MAX_SCORE);
  return (Number(number) * MAX_SCORE) / scale;
}

function scoreOf(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  const match = typeof value === "string" ? SCORE_ALONE.exec(value.trim()) : null;
  return match ? scaled(match) : undefined;
}

const SEVERITY_WORDS: Record<string, Severity> = {
  ...Object.fromEntries(SEVERITIES.map((severity) => [severity, severity])),
  blocker: "critical",
  high: "critical",
  medium: "major",
  low: "minor",
};

function lowerKeys(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, v]) => [key.toLowerCase(), v]));
}

function issueOf(item: unknown): Issue[] {
  if (!isRecord(item)) return typeof item === "string" && item.trim() ? [{ problem: item }] : [];
  const { problem, issue, description, message, text, criterion, severity } = lowerKeys(item);
  const said = problem ?? issue ?? description ?? message ?? text ?? toJson(item);
  if (typeof said !== "string" || !said.trim()) return [];
  const level = typeof severity === "string" && SEVERITY_WORDS[severity.toLowerCase()];
  return [
    {
      problem: said,
      ...(typeof criterion === "string" && criterion && { criterion }),
      ...(typeof level === "string" && { severity: level }),
    },
  ];
}

function critiquesIn(text: string): Critique[] {
  const objects = findJson(text).map(unwrapToolCall).filter(isRecord);
  const stated = objects.flatMap((outer) => {
    const [only, ...others] = Object.values(outer);
    const wrapped = others.length === 0 && isRecord(only) && !("score" in lowerKeys(outer));
    const fields = lowerKeys(wrapped ? only : outer);
    const score = scoreOf(fields.score);
    const issues = [fields.issues].flat().flatMap(issueOf);
    if (score === undefined) return [];
    return [{ score, issues: issues.length > 0 ? issues : issueOf(fields.feedback) }];
  });
  // A score inside JSON that could not be read, or that never closed, is not prose.
  const start = text.search(/\{\s*["']?\w+["']?\s*:/);
  const end = text.lastIndexOf("}");
  const prose = start < 0 ? text : text.slice(0, start) + (end > start ? text.slice(end) : "");
  const problem = text.trim();
  const inProse = Array.from(prose.matchAll(SCORE_IN_PROSE), (match) => ({
    score: scaled(match),
    issues: [{ problem }],
  }));
  return [...stated, ...inProse];
}

/** Reads a model critic's reply. Where the score is in any doubt, the reply is unreadable. */
export function readCritique(reply: Reply): Reading<Critique> {
  const defect = defectOf(reply);
  if (defect) return { unreadable: defect };
  const [value, ...others] = critiquesIn(reply.text);
  if (!value) return { unreadable: 'it held no JSON object with a number as "score"' };
  // One of them may be a quotation from the output under review.
  if (others.some(({ score }) => score !== value.score)) {
    return { unreadable: "it held more than one score" };
  }
  return isScore(value.score)
    ? { value }
    : { unreadable: `the score ${value.score} is not from 0 to ${MAX_SCORE}` };
}
