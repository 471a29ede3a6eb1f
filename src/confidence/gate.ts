// The threshold on confidence, as a critic: it passes an output, asks for another answer, or waits.
import { ASSESSMENT, type Assessment, type Candidate, keyOf } from "../core/assessment.js";
import { correctionAfter } from "../core/correction.js";
import { defineCritic, traitsOf } from "../core/critic-traits.js";
import type { Guess } from "../core/examples.js";
import { judge } from "../core/judge.js";
import type { Move } from "../core/move.js";
import { verdictBy } from "../core/review.js";
import type { Context, Critic, Submission } from "../core/roles.js";
import type { StrategyRole } from "../core/strategy.js";
import type { Trial } from "../core/trial.js";
import { type Judged, MAX_SCORE } from "../core/verdict.js";
import { isDoubted } from "../core/votes.js";
import { askPerson } from "../critics/approval.js";
import { inputsText } from "../prompts/chat.js";
import { PROBABILITY, SAMPLE, type Sample, sampled } from "./opinions.js";
import { type Consulted, GUESS } from "./remembering.js";
import { labelOf, memorySignals, probabilitySignal, textSignals } from "./signals.js";
import type { Standing } from "./standing.js";
import { doubtOf } from "./wording.js";

/** What one run's gate works with. */
export interface Gate {
  maxError: number;
  maxTrials: number;
  /** Who else may be asked, in their order. */
  opinions: readonly { from: "sample" | "stronger"; move: Move }[];
  guess(context: Context): Promise<Guess | undefined>;
  standing(guess: Guess | undefined): Promise<Standing & { setUp: string }>;
  /** From 0 up to 1: whether the output is audited. */
  draw(): number;
  /** Nobody is asked, and a doubtful output fails. */
  isMeasurement: boolean;
  /** Every output waits, as its right answer is at hand. */
  isLabelled: boolean;
  /** A person may have seen this trial's output already, so no other takes its place. */
  shownTrial?: number;
}

function effectOf<T>(context: Context, kind: string, trial?: number): T | undefined {
  return context.effects
    .all()
    .findLast(
      (each) =>
        each.runId === context.runId && each.kind === kind && (trial ?? each.trial) === each.trial,
    )?.value as T | undefined;
}

type Answer = Pick<Trial<unknown>, "number" | "output"> & { verdict: Judged };

/** Memory's answer, if it has one, and then each that the other critics have passed. */
function candidatesOf(
  answers: readonly Answer[],
  input: string,
  guess: Guess | undefined,
  context: Context,
): Candidate[] {
  const [label] = guess?.ranked[0] ?? [];
  const remembered = (own: string): Candidate => ({
    from: "memory",
    key: keyOf(own),
    signals: memorySignals(guess, own),
  });
  const { answer } = effectOf<Consulted>(context, GUESS) ?? {};
  if (answer !== undefined && answers.at(-1)?.number === 1) return [remembered(answer)];

  const candidates = label === undefined ? [] : [remembered(label)];
  for (const [at, { number, output, verdict }] of answers.entries()) {
    const [key, before] = [keyOf(output), answers[at - 1]];
    const sample = effectOf<Sample>(context, SAMPLE, number);
    const signals = {
      ...memorySignals(guess, labelOf(output)),
      ...(label === undefined && textSignals(output, input, guess)),
      ...probabilitySignal(effectOf(context, PROBABILITY, sample ? number - 1 : number)),
      // The score of a check or a judge. A doubted trial keeps it.
      score: verdict.score / MAX_SCORE - 1,
      retried: Number((answers[0]?.number ?? 1) > 1),
      ...(before && { repeats: (sample?.isSame ?? key === keyOf(before.output)) ? 1 : -1 }),
    };
    const from = (before?.verdict.details?.from as Candidate["from"] | undefined) ?? "actor";
    candidates.push({ from, key, signals });
  }
  return candidates;
}

/** Another opinion is worth its call if its agreement would settle the doubt, or while that is unknown. */
function nextOpinion(
  { opinions, maxError }: Gate,
  { from, signals }: Candidate,
  standing: Standing,
): Gate["opinions"][number] | undefined {
  const bar = standing.threshold ?? 1 - maxError;
  if (from === "memory" || standing.confidenceOf({ from, signals }) >= bar) return undefined;
  // Memory's own answer is a second opinion that costs nothing.
  const isWorthTrying = (kind: Candidate["from"]): boolean =>
    standing.isUntried(kind) && (kind === "stronger" || !("agrees" in signals));
  return opinions
    .slice(opinions.findIndex((each) => each.from === from) + 1)
    .find(
      (next) =>
        isWorthTrying(next.from) ||
        standing.confidenceOf({ from: next.from, signals: { ...signals, repeats: 1 } }) >= bar,
    );
}

type Assessed = Assessment & { next?: Gate["opinions"][number] };

async function assess(
  gate: Gate,
  submission: Submission<unknown, unknown>,
  verdict: Judged,
  draw: number,
  context: Context,
): Promise<Assessed> {
  const { maxError, maxTrials, isLabelled, isMeasurement, shownTrial } = gate;
  const guess = await gate.guess(context);
  const standing = await gate.standing(guess);
  const { setUp, threshold, auditShare } = standing;
  const answers = [
    ...(submission.trials.filter((trial) => isDoubted(trial.verdict)) as Answer[]),
    { number: context.trial, output: submission.output, verdict },
  ];
  const candidates = candidatesOf(answers, inputsText(submission), guess, context);
  const own = candidates.at(-1) as Candidate;
  const confidence = standing.confidenceOf(own);
  const assessed = { setUp, maxError, candidates, confidence, threshold };

  if (threshold !== null && confidence >= threshold && !guess?.isUnfamiliar) {
    const isAudit = isLabelled || (draw < auditShare && !isMeasurement);
    const route = isAudit ? "audit" : "passed";
    const doubt = isAudit ? doubtOf("audit", assessed, standing) : undefined;
    return { ...assessed, route, auditShare: isLabelled ? 1 : auditShare, doubt };
  }
  const route = threshold === null ? "unearned" : guess?.isUnfamiliar ? "unfamiliar" : "low";
  // The run's own critics may have counted votes already.
  const mayAsk = context.trial < maxTrials && context.trial !== shownTrial && !verdict.votes;
  const next = mayAsk && route !== "unfamiliar" ? nextOpinion(gate, own, standing) : undefined;
  return { ...assessed, route, doubt: doubtOf(route, assessed, standing), next };
}

/** Holds to the threshold whatever `critic` passes. Once a person has rejected a draft, they see every later one. */
export function gatedCritic<Task>(
  critic: Critic<Task, unknown>,
  gate: Gate,
): Critic<Task, unknown> {
  const gated: Critic<Task, unknown> = async (submission, context) => {
    const { output, state, trials } = submission;
    if (correctionAfter(trials)) return { passed: true, basis: "human" };
    // A further sample leaves the output as it was, which the other critics have passed.
    const doubted = sampled(trials);
    const verdict = doubted
      ? { ...doubted.verdict, status: "passed" as const }
      : await judge(critic, submission, context);
    if (verdict.status !== "passed") return verdict;

    let doubt = "A reviewer has rejected an earlier draft.";
    if (
      !trials.some((each) => each.verdict.status === "failed" && each.verdict.basis === "human")
    ) {
      const draw = await context.effect("audit", undefined, gate.draw, "draw");
      const work = (inner: Context): Promise<Assessed> =>
        assess(gate, submission, verdict, draw, inner);
      const assessed = await context.effect(ASSESSMENT, undefined, work, ASSESSMENT);
      const { score, votes } = verdict;
      if (assessed.route === "passed") return { passed: true, basis: "confidence", score, votes };
      doubt = assessed.doubt as string;
      if (assessed.next || gate.isMeasurement) {
        const details = { ...assessed.next };
        return {
          passed: false,
          basis: "confidence",
          feedback: doubt,
          score,
          details,
          tiebreak: context.trial,
        };
      }
    }
    const request = {
      output,
      hasState: state !== undefined,
      doubt,
      isLast: context.trial >= gate.maxTrials,
    };
    return verdictBy(await askPerson(context, "confidence", request, doubt));
  };
  return defineCritic(gated, { ...traitsOf(critic), waits: true });
}

/** After a doubt the gate has the say, as nothing is known to be wrong. */
export function gatedStrategy(strategy: StrategyRole): StrategyRole {
  return {
    ...strategy,
    decide(run, context) {
      const verdict = run.trials.at(-1)?.verdict;
      if (!verdict || !isDoubted(verdict)) return strategy.decide(run, context);
      const move = verdict.details?.move as Move | undefined;
      return move ?? { stop: "max-trials", message: verdict.feedback };
    },
  };
}
