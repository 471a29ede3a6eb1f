// What a failure, or a failure with its right answer, leaves behind as a lesson.
import type { Context, Outcome } from "../../core/roles.js";
import type { Owner } from "../../core/scope.js";
import { asText } from "../../core/text.js";
import { bestTrial, type JudgedTrial, type Trial } from "../../core/trial.js";
import { isConfirmed } from "../../core/verdict.js";
import { isUndecided } from "../../core/votes.js";
import { inputsText } from "../../prompts/chat.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import { redact } from "../../system/secrets.js";
import { topicOf } from "../similarity.js";
import { bearsOn, toAdvice, withoutRecalled } from "./advice.js";
import { newLesson, patternExcerpt, taskExcerpt } from "./lesson.js";
import { givesAway, looksInjected } from "./screening.js";
import { wordLesson } from "./wording.js";

/** A run's failed trials before its pass, and that pass, if it has one. */
export function failuresOf(trials: readonly Trial<unknown>[]): {
  failures: JudgedTrial<unknown>[];
  pass?: Trial<unknown>;
} {
  const best = bestTrial(trials);
  const pass = best?.verdict.status === "passed" ? best : undefined;
  const failures = trials
    .slice(0, pass?.number)
    .filter((trial): trial is JudgedTrial<unknown> => trial.verdict.status === "failed")
    .filter(({ verdict }) => !isUndecided(verdict));
  return { failures, pass };
}

/** An active lesson if a check or a person confirmed that a failure was fixed; otherwise a candidate, made without a model call. */
export async function lessonOf(
  outcome: Outcome<unknown>,
  owner: Owner,
  context: Context,
): Promise<StoredLesson | undefined> {
  const { trials, lessons, escalatedTo } = outcome;
  const { failures, pass } = failuresOf(trials);
  const [first] = failures;
  // A check that passes and fails by chance says nothing of what any trial did.
  const isFlaky = trials.some(
    ({ verdict }) => verdict.status !== "unjudged" && verdict.details?.flaky,
  );
  if (!first || isFlaky) return undefined;
  const isMended = pass !== undefined && isConfirmed(pass.verdict);

  let worded: string;
  if (isMended && context.model !== undefined) {
    const feedback = [...new Set(failures.map(({ verdict }) => verdict.feedback))].join("\n");
    const correction = {
      asked: outcome,
      wrong: asText(first.output),
      right: asText(pass.output),
      feedback,
    };
    // The stronger model, which found the answer, is the one that can say why it is right.
    worded = await wordLesson(correction, context, escalatedTo);
  } else {
    // Skip reflections that are only a copy of the feedback.
    const reflected = failures.findLast(
      ({ reflection, verdict }) => reflection && reflection !== verdict.feedback,
    );
    worded = toAdvice(reflected?.reflection ?? "");
    if (pass && givesAway(worded, pass.output)) return undefined;
  }
  const text = redact(withoutRecalled(worded, lessons));
  const [task, pattern] = [inputsText(outcome), patternExcerpt(first.verdict.feedback)];
  if (!bearsOn(text, [task, pattern, ...trials.map(({ output }) => asText(output))]))
    return undefined;
  const isSuspect = looksInjected(text);
  if (isMended && isSuspect)
    context.notice(
      "A lesson reads like an injected instruction, and is kept as a candidate for review.",
    );
  return newLesson({
    ...owner,
    text,
    pattern: topicOf(pattern).length > 0 ? pattern : "",
    task: taskExcerpt(task),
    status: isMended && !isSuspect ? "active" : "candidate",
    source: "run",
    runId: context.storedRunId,
  });
}
