import { isRecord } from "./codec.js";

export const MAX_SCORE = 10;

/** What a pass can rest on, strongest first. */
export const BASES = [
  "check",
  "examples",
  "human",
  "confidence",
  "self-tests",
  "agreement",
  "model",
  "partial",
] as const;
export type Basis = (typeof BASES)[number];

export const SEVERITIES = ["critical", "major", "minor"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Issue {
  problem: string;
  criterion?: string;
  severity?: Severity;
}

/** An answer, with the number of trials that gave it. */
export interface Vote {
  /** As the first of those trials gave it. */
  output: unknown;
  count: number;
  /** A hash of what the outputs are compared by. */
  key: string;
}

export interface Judged {
  status: "passed" | "failed";
  /** From 0 to 10. */
  score: number;
  /** Everything the next trial needs to know, the issues included. */
  feedback: string;
  /** Most severe first. */
  issues: Issue[];
  basis: Basis;
  /** How many stages of `allOf` were passed. */
  stagesPassed?: number;
  /** A pass that weaker evidence disputes: it stands, and the strategy may look for a better one. */
  provisional?: boolean;
  /** The pass says only that the output fits a schema, so nothing is learned from it. */
  formOnly?: boolean;
  /** Ranks trials of equal score: the higher, the better. */
  tiebreak?: number;
  /** Set if the output counted toward agreement: every answer so far, the most frequent first. */
  votes?: Vote[];
  /** The critic's own data, such as counts of tests. */
  details?: Record<string, unknown>;
}

/** No judgement was possible. Never a pass, a fail or a lesson. */
export interface Unjudged {
  status: "unjudged";
  reason: string;
}

export type Verdict = Judged | Unjudged;

/** A verdict in short. Without `status` or `passed`, the score is compared with the threshold. */
export interface PartialVerdict extends Partial<Omit<Judged, "issues">> {
  passed?: boolean;
  issues?: readonly (Issue | string)[];
}

/** What a critic may return: pass or fail, a score from 0 to 10, or a verdict. */
export type Judgement = boolean | number | PartialVerdict | Unjudged;

export function unjudged(reason: string): Unjudged {
  return { status: "unjudged", reason };
}

const SCORE_ONLY_KEYS = [
  "score",
  "feedback",
  "issues",
  "basis",
  "stagesPassed",
  "provisional",
  "formOnly",
  "tiebreak",
  "votes",
  "details",
];

/** Completes a judgement. One whose meaning is in doubt is unjudged. */
export function toVerdict(judgement: Judgement, threshold: number, basis: Basis): Verdict {
  if (typeof judgement === "boolean") return toVerdict({ passed: judgement }, threshold, basis);
  if (typeof judgement === "number") return toVerdict({ score: judgement }, threshold, basis);
  const doubt = findDoubt(judgement);
  if (doubt) {
    return unjudged(
      `The critic returned ${doubt}. Return true or false, a score from 0 to 10, or { passed, feedback }.`,
    );
  }
  if (judgement.status === "unjudged") return unjudged(judgement.reason ?? "No reason was given.");

  const stated = judgement.status ? judgement.status === "passed" : judgement.passed;
  const score = judgement.score ?? (stated ? MAX_SCORE : 0);
  const passed = stated ?? score >= threshold;
  const issues = bySeverity(judgement.issues ?? []);
  const unexplained =
    stated === undefined
      ? `It scored ${score} of ${MAX_SCORE}, and ${threshold} is needed.`
      : "It did not pass the check.";
  return {
    status: passed ? "passed" : "failed",
    score,
    feedback: judgement.feedback || listIssues(issues) || (passed ? "" : unexplained),
    issues,
    basis: judgement.basis ?? basis,
    ...(judgement.stagesPassed !== undefined && { stagesPassed: judgement.stagesPassed }),
    ...(judgement.tiebreak !== undefined && { tiebreak: judgement.tiebreak }),
    ...(Array.isArray(judgement.votes) && { votes: judgement.votes }),
    ...(judgement.details && { details: judgement.details }),
    ...(passed && judgement.provisional && { provisional: true }),
    ...(passed && judgement.formOnly && { formOnly: true }),
  };
}

function findDoubt(value: unknown): string | undefined {
  if (!isRecord(value)) return value === undefined ? "nothing" : `a value of type ${typeof value}`;
  const { status, passed, score, feedback } = value;
  if (status === "unjudged") return undefined;
  if (status !== undefined && status !== "passed" && status !== "failed") {
    return `the status "${status}"`;
  }
  if (passed !== undefined && typeof passed !== "boolean") return "a `passed` that is no boolean";
  if (status && passed === (status === "failed")) return "a `status` that contradicts `passed`";
  if (score !== undefined && !isScore(score)) return `the score ${score}`;
  if (feedback != null && typeof feedback !== "string") return "feedback that is not text";
  if (status !== undefined || passed !== undefined) return undefined;
  // `{ ok: false, score: 9 }` must not pass on its score.
  const stray = Object.keys(value).find((key) => !SCORE_ONLY_KEYS.includes(key));
  if (stray) return `an object with the unknown field "${stray}"`;
  return score === undefined ? "an object with no `passed`, `status` or `score`" : undefined;
}

export function isScore(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= MAX_SCORE;
}

function bySeverity(issues: readonly (Issue | string)[]): Issue[] {
  const rank = (issue: Issue): number => SEVERITIES.indexOf(issue.severity ?? "major");
  return issues
    .map((issue) => (typeof issue === "string" ? { problem: issue } : issue))
    .sort((a, b) => rank(a) - rank(b));
}

export function listIssues(issues: readonly Issue[]): string {
  return issues
    .map(({ problem, criterion }) => `- ${problem}${criterion ? ` (${criterion})` : ""}`)
    .join("\n");
}

/** A model's opinion, tests that it wrote itself, its votes, a confidence and a schema confirm nothing. */
export function isConfirmed(verdict: Verdict): boolean {
  return (
    verdict.status === "passed" &&
    !verdict.provisional &&
    !verdict.formOnly &&
    ["check", "examples", "human"].includes(verdict.basis)
  );
}
