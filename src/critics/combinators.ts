import { correctionAfter } from "../core/correction.js";
import { defineCritic, onlyReads, traitsOf } from "../core/critic-traits.js";
import { hasCode, ReflexionError, usageError } from "../core/errors.js";
import { judge } from "../core/judge.js";
import type { Context, Critic, CriticTraits, Submission } from "../core/roles.js";
import {
  BASES,
  type Basis,
  isConfirmed,
  type Judged,
  unjudged,
  type Verdict,
} from "../core/verdict.js";

const DEFAULT_ORDER: Partial<Record<Basis, number>> = { model: 1, human: 2 };

function orderOf(critic: Critic<never, never>): number {
  const { basis = "check", order } = traitsOf(critic);
  return order ?? DEFAULT_ORDER[basis] ?? 0;
}

/** Sorts critics by their order, and otherwise leaves them as given. Together they rank as the last. */
function inOrder<Task, Output>(
  name: string,
  critics: Critic<Task, Output>[],
): { stages: Critic<Task, Output>[]; traits: CriticTraits } {
  if (critics.length === 0 || critics.some((critic) => typeof critic !== "function")) {
    throw usageError(`${name} takes one or more critics, each as an argument of its own.`);
  }
  const stages = critics.toSorted((a, b) => orderOf(a) - orderOf(b));
  const identity = [name, ...stages.map((critic) => traitsOf(critic).identity)];
  const version = (): string | undefined =>
    stages.map((critic) => traitsOf(critic).version?.() ?? "").join("") || undefined;
  const all = stages.map(traitsOf);
  const waits = all.some((traits) => traits.waits);
  const hasCheck = !stages.every(onlyReads);
  return { stages, traits: { ...all.at(-1), identity, version, waits, hasCheck, lead: undefined } };
}

/** A stage's verdict is journaled, so a resumed run goes on at the stage where it stopped. */
async function judgeStage<Task, Output>(
  index: number,
  critic: Critic<Task, Output>,
  submission: Submission<Task, Output>,
  context: Context,
): Promise<Verdict> {
  try {
    return await context.effect(`stage-${index + 1}`, undefined, async (inner) => {
      const verdict = await judge(critic, submission, inner);
      if (verdict.status === "unjudged") throw new ReflexionError("unjudged", verdict.reason);
      return verdict;
    });
  } catch (error) {
    if (hasCode(error, "unjudged")) return unjudged(error.message);
    throw error;
  }
}

/**
 * Passes when every critic does, with their lowest score and their strongest basis. Checks go
 * before models, and the first critic that does not pass gives the verdict. With `agreement` among
 * them, the basis is `agreement`, unless a person has approved.
 *
 * @example
 * ```ts
 * import { allOf, command, rubric } from "reflexion-ts";
 *
 * const critic = allOf(command("bash -n"), rubric("Handles names with spaces"));
 * ```
 */
export function allOf<Task = unknown, Output = unknown>(
  ...critics: Critic<Task, Output>[]
): Critic<Task, Output> {
  const { stages, traits } = inOrder("allOf", critics);
  const critic: Critic<Task, Output> = async (submission, context) => {
    const passes: Judged[] = [];
    let stagesPassed = 0;
    let details: Judged["details"];
    for (const [index, stage] of stages.entries()) {
      // A person's own output is held to the checks, and not to a model's opinion or a vote.
      const { basis } = traitsOf(stage);
      if ((basis === "model" || basis === "agreement") && correctionAfter(submission.trials))
        continue;
      const verdict = await judgeStage(index, stage, submission, context);
      if (verdict.status === "unjudged") return verdict;
      stagesPassed += verdict.stagesPassed ?? Number(verdict.status === "passed");
      if (verdict.details) details = { ...details, ...verdict.details };
      if (verdict.status === "failed") return { ...verdict, stagesPassed, details };
      passes.push(verdict);
    }
    const votes = passes.find((pass) => pass.votes)?.votes;
    // A check that was trusted to decide would not be joined with a vote.
    const bases = votes ? (["human", "agreement"] as const) : BASES;
    return {
      status: "passed",
      score: Math.min(...passes.map(({ score }) => score)),
      feedback: passes.flatMap(({ feedback }) => feedback || []).join("\n"),
      issues: passes.flatMap(({ issues }) => issues),
      basis: bases.find((basis) => passes.some((pass) => pass.basis === basis)),
      provisional: passes.some(({ provisional }) => provisional),
      formOnly: passes.some(({ formOnly }) => formOnly) && !passes.some(isConfirmed),
      tiebreak: passes.find(({ tiebreak }) => tiebreak !== undefined)?.tiebreak,
      stagesPassed,
      votes,
      details,
    };
  };
  const lead = stages.map((stage) => traitsOf(stage).lead).find(Boolean);
  return defineCritic(critic, { ...traits, lead });
}

/** Passes when one critic does. If none does and one could not judge, the trial is unjudged. */
export function anyOf<Task = unknown, Output = unknown>(
  ...critics: Critic<Task, Output>[]
): Critic<Task, Output> {
  const { stages, traits } = inOrder("anyOf", critics);
  const critic: Critic<Task, Output> = async (submission, context) => {
    const failures: Judged[] = [];
    let doubt: Verdict | undefined;
    for (const [index, stage] of stages.entries()) {
      const verdict = await judgeStage(index, stage, submission, context);
      if (verdict.status === "passed") return verdict;
      if (verdict.status === "unjudged") doubt ??= verdict;
      else failures.push(verdict);
    }
    const best = failures.toSorted((a, b) => b.score - a.score)[0];
    const feedback = failures.map((failure) => failure.feedback).join("\n\nOr else:\n");
    const { votes, tiebreak } = failures.find((failure) => failure.votes) ?? best ?? {};
    const issues = failures.flatMap((failure) => failure.issues);
    return doubt ?? { ...best, feedback, issues, votes, tiebreak };
  };
  return defineCritic(critic, traits);
}
