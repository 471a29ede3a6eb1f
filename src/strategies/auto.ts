// The default strategy. docs/strategies.md says how it chooses.
import { hash } from "../core/hash.js";
import { freshSample, type Move, SAMPLE_TEMPERATURE } from "../core/move.js";
import { isUndecided, latestVotes } from "../core/votes.js";
import { estimate, type MoveEstimates, shareLeft } from "./estimates.js";
import {
  MOVE_NAMES,
  MOVES,
  type MoveName,
  type MoveResult,
  nameOf,
  outcomesOf,
  shows,
} from "./moves.js";
import type { StrategyInput } from "./strategy.js";

/** With fewer runs in the record, costs are unknown, and the likeliest move is taken. */
export const LEAST_RUNS = 3;
/** Exploring sets in by degrees, over this many further runs. */
const RUNS_TO_EXPLORE = 10;
/** How far a draw moves a chance, in standard errors. */
const EXPLORATION = 0.3;
/** A pass is worth this many times what the most economical move pays for one. */
const WORTH = 2;
/** Whoever names a stronger model has chosen to pay for it: a pass is then worth this many of its calls. */
const WORTH_IN_ESCALATIONS = 6;
/** How many trials are planned for. */
const HORIZON = 3;
/** The stronger model's price as a multiple of the run's own model's, if either is unknown. */
const ASSUMED_PRICE_RATIO = 5;

interface Choice {
  name: MoveName;
  reason?: string;
}

interface Situation {
  names: MoveName[];
  /** This run's moves so far. */
  made: MoveResult[];
  trialsLeft: number;
  isReply: boolean;
  priceRatio: number;
}

function best<T>(items: readonly T[], value: (item: T) => number): T {
  return items
    .map((item) => ({ item, value: value(item) }))
    .reduce((a, b) => (b.value > a.value ? b : a)).item;
}

/** The run's own model has one retry, or more while it gains, unless no trial would be left for the stronger. */
function likeliest({ names, made, trialsLeft, isReply }: Situation): Choice {
  const last = made.at(-1);
  const mayEscalate =
    trialsLeft === 1 || (last && (last.outcome !== "better" || last.move === "escalate"));
  if (names.includes("escalate") && mayEscalate)
    return { name: "escalate", reason: last ? "a retry has failed too" : "this is the last trial" };
  const own = names.filter((name) => name !== "escalate");
  // The move that shows most: an actor may need its draft, and lessons are written from reflections.
  if (!last) return { name: own[0] as MoveName, reason: "the usual first retry" };
  const isWorking = last.move !== "escalate" && shareLeft(last.move, [last], isReply) === 1;
  const name =
    isWorking && names.includes(last.move)
      ? last.move
      : best(own, (each) => MOVES[each].chance * shareLeft(each, made, isReply));
  if (last.move === name)
    return {
      name,
      reason: `${MOVES[name].words} ${last.outcome === "better" ? "raised the score" : "is still the likeliest"}`,
    };
  return {
    name,
    reason: `${MOVES[last.move].words} ${last.outcome === "copy" ? "gave a copy" : "did not help"}`,
  };
}

interface Option {
  name: MoveName;
  chance: number;
  cost: number;
}

/** The first move of the plan whose chance of a pass is worth most beyond what it is expected to cost. */
function firstOfBestPlan(situation: Situation, options: Option[], worth: number): Option {
  const gainOf = ({ name, chance, cost }: Option, made: MoveResult[], left: number): number => {
    const now = chance * shareLeft(name, made, situation.isReply);
    const after = [...made, { move: name, outcome: "other" } as const];
    const later = left > 1 ? Math.max(...options.map((next) => gainOf(next, after, left - 1))) : 0;
    return now * worth - cost + (1 - now) * later;
  };
  return best(options, (option) =>
    gainOf(option, situation.made, Math.min(situation.trialsLeft, HORIZON)),
  );
}

/** The own model's moves are weighed first, so that a dear stronger model does not make them all seem free. */
function bestMove(
  situation: Situation,
  estimates: MoveEstimates,
  chanceOf: (name: MoveName) => number,
): MoveName {
  const optionOf = (name: MoveName, price = 1): Option => ({
    name,
    chance: chanceOf(name),
    cost: estimates[name].tokens * price,
  });
  const options = situation.names.flatMap((name) => (name === "escalate" ? [] : optionOf(name)));
  const own = firstOfBestPlan(
    situation,
    options,
    WORTH * Math.min(...options.map(({ cost, chance }) => cost / chance)),
  );
  if (!situation.names.includes("escalate")) return own.name;
  const escalate = optionOf("escalate", situation.priceRatio);
  return firstOfBestPlan(situation, [own, escalate], WORTH_IN_ESCALATIONS * escalate.cost).name;
}

/** A standard normal number for each move, from the one draw that the journal holds. */
function normal(draw: number, name: MoveName): number {
  const uniform = (part: number): number =>
    (Number.parseInt(hash([draw, name, part]).slice(0, 8), 16) + 0.5) / 2 ** 32;
  return Math.sqrt(-2 * Math.log(uniform(0))) * Math.cos(2 * Math.PI * uniform(1));
}

function byRecord(
  situation: Situation,
  estimates: MoveEstimates,
  draw: number,
  spread: number,
): Choice {
  const shiftedBy =
    (errors: number) =>
    (name: MoveName): number => {
      const { chance, doubt } = estimates[name];
      // The cheapest move has the benefit of the doubt, or early bad luck would leave a dearer one in its place.
      const shift = errors * normal(draw, name) + Number(name === "sample");
      return Math.max(0.001, Math.min(0.99, chance + shift * doubt));
    };
  const name = bestMove(situation, estimates, shiftedBy(spread));
  const isUsual = name === bestMove(situation, estimates, shiftedBy(0));
  const { tries, passes } = estimates[name];
  const record = tries > 0 ? `has passed ${passes} of ${tries}` : "is untried";
  return {
    name,
    reason: `${isUsual ? "best for its cost" : "exploring"}: ${MOVES[name].words} ${record}`,
  };
}

/** Another vote; from the stronger model, if there is one, once the answers differ. */
function nextVote({ trials, escalateTo }: StrategyInput): Move {
  const isSplit = (latestVotes(trials)?.length ?? 0) > 1;
  return freshSample(
    isSplit && escalateTo ? { model: escalateTo, reason: "the answers differ" } : {},
  );
}

export function auto(input: StrategyInput): Move {
  const { trials, escalateTo, moves, maxTrials, background } = input;
  const {
    runs = [],
    draw = 0,
    isReply = false,
    priceRatio = ASSUMED_PRICE_RATIO,
  } = background ?? {};
  const last = trials.at(-1);
  if (last && isUndecided(last.verdict)) return nextVote(input);

  const made = outcomesOf(trials).map(
    (outcome, at): MoveResult => ({ move: nameOf(moves[at + 1] as Move), outcome }),
  );
  // The feedback on a reply that was cut off, or does not fit its schema, already says what to do.
  const isPlain = isReply && last?.failure !== undefined;
  const names = MOVE_NAMES.filter((name) =>
    name === "escalate" ? escalateTo : !(isPlain && shows(name, "reflections")),
  );
  const situation = { names, made, trialsLeft: maxTrials - trials.length, isReply, priceRatio };
  const record = runs.map((run) => run.filter(({ model }) => !model || model === escalateTo));
  const spread = EXPLORATION * Math.min(1, (runs.length - LEAST_RUNS) / RUNS_TO_EXPLORE);
  const { name, reason } =
    runs.length < LEAST_RUNS
      ? likeliest(situation)
      : byRecord(situation, estimate(record, isReply), draw, spread);

  const { show } = MOVES[name];
  // Repeats stop a run only when they come from the last model that it can turn to.
  const copies = made.filter(
    ({ move, outcome }) => outcome === "copy" && (!escalateTo || move === "escalate"),
  );
  const move: Move = { show, allowRepeat: copies.length <= 1, ...(reason && { reason }) };
  if (shows(name, "last-attempt")) return move;
  if (name === "escalate")
    return { ...move, model: escalateTo, varyPrompt: made.some((each) => each.move === name) };
  const recurrences = made.filter(
    ({ outcome }) => outcome === "copy" || outcome === "same-failure",
  );
  return {
    ...move,
    temperature: recurrences.length > 1 ? 1 : SAMPLE_TEMPERATURE,
    varyPrompt: true,
  };
}
