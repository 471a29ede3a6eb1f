// Each move's chance of a pass and its cost, from the track record and from the run itself.
import {
  MOVE_NAMES,
  MOVES,
  type MoveName,
  type MoveOutcome,
  type MoveResult,
  shows,
} from "./moves.js";
import type { TrackedMove } from "./track-record.js";

/** A run counts this much less than the one after it, so that a change in the model or the tasks shows. */
const FORGETTING = 0.99;
/** How many tries the prior counts as. */
const PRIOR_TRIES = 2;
/** How many passes its overall level counts as. */
const PRIOR_PASSES = 1;
/** However well the others do, a move is not expected to pass more often than this until it has. */
const MOST_EXPECTED = 0.4;

/** What is left of a move's chance on a task after it has had this outcome there. */
const AFTER_OWN: Record<MoveOutcome, number> = {
  pass: 1,
  better: 1,
  other: 0.85,
  "same-failure": 0.6,
  copy: 0.25,
};
/** The same after any failure, which shows that the task is a hard one. */
const AFTER_ANY = 0.9;

export interface MoveEstimate {
  /** Of a pass, as the first move on a task. */
  chance: number;
  /** The standard error of that chance. */
  doubt: number;
  /** Its tokens, as a multiple of a fresh sample's. */
  tokens: number;
  /** In the record, as they were: for a reason that a person can check. */
  tries: number;
  passes: number;
}

export type MoveEstimates = Record<MoveName, MoveEstimate>;

/**
 * The share of a move's chance that is left after these moves on the same task. `isReply` is whether
 * an output is one reply of a model: any other actor is taken to build on what it is shown.
 */
export function shareLeft(
  name: MoveName,
  earlier: readonly MoveResult[],
  isReply: boolean,
): number {
  let share = 1;
  for (const { move, outcome } of earlier) {
    if (outcome === "better" || (outcome === "other" && !isReply)) continue;
    const both = (part: "last-attempt" | "reflections"): boolean =>
      shows(name, part) && shows(move, part);
    // Reflections that led to a copy have not helped, and may quote the draft.
    const isAlike =
      (isReply && move === name) ||
      both("last-attempt") ||
      (outcome === "copy" && both("reflections"));
    share *= AFTER_ANY * (isAlike ? AFTER_OWN[outcome] : 1);
  }
  return share;
}

/** `runs` are newest first. With none, this is the prior. */
export function estimate(
  runs: readonly (readonly TrackedMove[])[],
  isReply: boolean,
): MoveEstimates {
  const tries = runs.flatMap((moves, age) =>
    moves.map((each, at) => {
      const weight = FORGETTING ** age;
      // A late try that fails says less against a move than a first one.
      const exposure = weight * shareLeft(each.move, moves.slice(0, at), isReply);
      return { ...each, weight, exposure, won: each.outcome === "pass" ? weight : 0 };
    }),
  );
  type Try = (typeof tries)[number];
  const sum = (list: Try[], of: (each: Try) => number): number =>
    list.reduce((total, each) => total + of(each), 0);

  // Costs are stored in a unit that depends on the job's prompt, so the prior's ratios set the scale.
  const priced = tries.filter(({ cost }) => cost);
  const unit = sum(priced, ({ cost = 0 }) => cost) / sum(priced, ({ move }) => MOVES[move].tokens);

  // How often a retry passes depends on the model and the tasks, so the prior's chances are scaled too.
  const retries = tries.filter(({ move }) => move !== "escalate");
  const level =
    (PRIOR_PASSES + sum(retries, ({ won }) => won)) /
    (PRIOR_PASSES + sum(retries, ({ move, exposure }) => exposure * MOVES[move].chance));

  const entries = MOVE_NAMES.map((name): [MoveName, MoveEstimate] => {
    const prior = MOVES[name];
    const expected =
      name === "escalate" ? prior.chance : Math.min(MOST_EXPECTED, level * prior.chance);
    const own = tries.filter(({ move }) => move === name);
    // A model that copies its draft in one kind of revision does so in the other.
    const copies = tries.filter(
      ({ move, outcome }) =>
        outcome === "copy" &&
        move !== name &&
        shows(move, "last-attempt") &&
        shows(name, "last-attempt"),
    );
    const evidence = PRIOR_TRIES + sum([...own, ...copies], ({ exposure }) => exposure);
    const chance = Math.min(0.98, (PRIOR_TRIES * expected + sum(own, ({ won }) => won)) / evidence);
    const ownPriced = own.filter(({ cost }) => cost);
    const tokens =
      (prior.tokens + sum(ownPriced, ({ cost = 0, weight }) => (weight * cost) / unit)) /
      (1 + sum(ownPriced, ({ weight }) => weight));
    const doubt = Math.sqrt((chance * (1 - chance)) / (evidence + 1));
    return [
      name,
      { chance, doubt, tokens, tries: own.length, passes: own.filter(({ won }) => won).length },
    ];
  });
  return Object.fromEntries(entries) as MoveEstimates;
}
