// The moves that `auto` chooses among, and what can come of one.
import type { Move } from "../core/move.js";
import type { Trial } from "../core/trial.js";

interface MoveKind {
  show: Move["show"];
  /** How a reason names it. */
  words: string;
  /** Before there is a record: its chance of a pass, and its tokens as a multiple of a fresh sample's. */
  chance: number;
  tokens: number;
}

/** The figures are from benchmarks/strategies/moves.ts, except those of `escalate`, which are assumed. */
export const MOVES = {
  "reflect-and-revise": {
    show: ["last-attempt", "feedback", "reflections"],
    words: "a revision after a reflection",
    chance: 0.15,
    tokens: 3,
  },
  revise: { show: ["last-attempt", "feedback"], words: "a revision", chance: 0.2, tokens: 1.3 },
  reflect: { show: ["feedback", "reflections"], words: "a reflection", chance: 0.22, tokens: 3 },
  feedback: { show: ["feedback"], words: "the feedback alone", chance: 0.22, tokens: 1.5 },
  sample: { show: [], words: "a fresh sample", chance: 0.2, tokens: 1 },
  escalate: { show: ["feedback"], words: "the stronger model", chance: 0.6, tokens: 1.2 },
} as const satisfies Record<string, MoveKind>;

export type MoveName = keyof typeof MOVES;

export const MOVE_NAMES = Object.keys(MOVES) as MoveName[];

export function shows(name: MoveName, part: Move["show"][number]): boolean {
  return (MOVES[name] as MoveKind).show.includes(part);
}

/** The kind that is nearest to any strategy's move. */
export function nameOf({ show, model }: Move): MoveName {
  if (model) return "escalate";
  if (show.includes("last-attempt"))
    return show.includes("reflections") ? "reflect-and-revise" : "revise";
  if (show.includes("reflections")) return "reflect";
  return show.includes("feedback") ? "feedback" : "sample";
}

/**
 * What came of a trial after the first. `better`: no pass, but the best score so far. `same-failure`:
 * another output, with feedback that was given before. `copy`: an earlier output.
 */
export type MoveOutcome = "pass" | "better" | "other" | "same-failure" | "copy";

export interface MoveResult {
  move: MoveName;
  outcome: MoveOutcome;
}

/** Timings and addresses differ between two runs of one check. */
function withoutTimings(feedback: string): string {
  return feedback
    .replace(/\b\d+(\.\d+)? ?(ms|s|seconds)\b|(?<=duration_ms:? )[\d.]+|\b0x[0-9a-f]{6,}/gi, "")
    .replace(/\s+/g, " ");
}

/** One for each trial after the first. */
export function outcomesOf(trials: readonly Trial<unknown>[]): MoveOutcome[] {
  const seen = new Set<string>();
  let best = Number.NEGATIVE_INFINITY;
  const outcomes = trials.map(({ verdict, repeatOf }): MoveOutcome => {
    if (verdict.status === "unjudged") return "other";
    const feedback = withoutTimings(verdict.feedback);
    const [isKnown, isBetter] = [seen.has(feedback), verdict.score > best];
    seen.add(feedback);
    best = Math.max(best, verdict.score);
    if (repeatOf) return "copy";
    if (verdict.status === "passed" && !verdict.provisional) return "pass";
    if (isBetter) return "better";
    return isKnown ? "same-failure" : "other";
  });
  return outcomes.slice(1);
}
