// What a failure, or a failure with its right answer, leaves behind as a lesson.
import type { Context, Outcome } from "../../core/roles.js";
import { type Owner, ownerOf } from "../../core/scope.js";
import { asText } from "../../core/text.js";
import { bestTrial, type JudgedTrial, type Trial } from "../../core/trial.js";
import { isConfirmed } from "../../core/verdict.js";
import { isUndecided } from "../../core/votes.js";
import { taskText } from "../../prompts/chat.js";
import { Best } from "../../search/ranking.js";
import { finishedRun } from "../../store/finished-run.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../system/secrets.js";
import { MemoryIndex } from "../item-index.js";
import { topicOf } from "../similarity.js";
import { bearsOn, saysSomething, toAdvice, withoutRecalled } from "./advice.js";
import { type Correction, type FailureKind, kindWith } from "./corrections.js";
import { newLesson, patternExcerpt, taskExcerpt } from "./lesson.js";
import { LESSON_FIELDS } from "./lesson-index.js";
import { givesAway, looksInjected } from "./screening.js";
import { namesTheFix, SIDE_BY_SIDE, wordLesson, wordRule } from "./wording.js";

/** How many earlier runs, and how many of the latest corrected examples, are compared with a failure. */
const COMPARED = { runs: 6, examples: 100 };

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

function correctionIn(task: unknown, trials: readonly Trial<unknown>[]): Correction | undefined {
  const { failures, pass } = failuresOf(trials);
  if (!pass || !isConfirmed(pass.verdict) || !failures[0]) return undefined;
  const feedback = [...new Set(failures.map(({ verdict }) => verdict.feedback))].join("\n");
  return {
    task: taskText(task),
    wrong: asText(failures[0].output),
    right: asText(pass.output),
    feedback,
  };
}

/**
 * The scope's earlier failures that were corrected as this one was. They are found in its examples,
 * and in the runs that left a lesson on a like task or error.
 */
export async function kindOfFailure(
  store: Store,
  owner: Owner,
  correction: Correction,
): Promise<FailureKind | undefined> {
  const [lessons, examples] = [
    MemoryIndex.of(store.lessons, owner),
    MemoryIndex.of(store.examples, owner),
  ];
  await Promise.all([lessons.refresh(), examples.refresh()]);
  const earlier: Correction[] = examples.all
    .flatMap(({ item: { task, output, mistake, status } }) =>
      mistake && status === "active" ? { task, wrong: mistake, right: output } : [],
    )
    .slice(-COMPARED.examples);
  const runIds = new Best<string>(COMPARED.runs);
  for (const [field, text = ""] of [
    ["task", correction.task],
    ["pattern", correction.feedback],
  ] as const) {
    lessons.search(LESSON_FIELDS[field], topicOf(text), ({ item }, { weight }) => {
      if (item.runId && item.status === "active" && item.source === "run")
        runIds.offer(item.runId, weight);
    });
  }
  for (const runId of new Set(runIds.items)) {
    const run = finishedRun(await store.runs.get(runId));
    const corrected = run && correctionIn(run.start.task, run.result.trials);
    if (corrected) earlier.push(corrected);
  }
  const byTask = new Map(earlier.map((other) => [other.task, other]));
  byTask.delete(correction.task);
  return kindWith(correction, [...byTask.values()]);
}

/** A lesson that is found by the tasks that it was worded from; none if it names nothing. */
export function lessonFrom(
  advice: string,
  origin: Pick<StoredLesson, keyof Owner | "runId"> & {
    tasks: string[];
    feedback?: string;
    isConfirmed: boolean;
  },
  { notice }: Pick<Context, "notice">,
): StoredLesson | undefined {
  const { runId, tasks, feedback = "", isConfirmed } = origin;
  const text = redact(advice);
  if (!saysSomething(text)) return undefined;
  const suspect = looksInjected(text);
  if (isConfirmed && suspect)
    notice("A lesson reads like an injected instruction, and is kept as a candidate for review.");
  const pattern = patternExcerpt(feedback);
  return newLesson({
    ...ownerOf(origin),
    text,
    pattern: topicOf(pattern).length > 0 ? pattern : "",
    task: taskExcerpt(tasks.slice(0, SIDE_BY_SIDE).join(" ")),
    status: isConfirmed && !suspect ? "active" : "candidate",
    source: "run",
    runId,
  });
}

/** An active lesson if a check or a person confirmed that a failure was fixed; otherwise a candidate, made without a model call. */
export async function lessonOf(
  { task, trials, lessons, escalatedTo }: Outcome<unknown>,
  store: Store,
  owner: Owner,
  context: Context,
): Promise<StoredLesson | undefined> {
  const { failures, pass } = failuresOf(trials);
  // A check that passes and fails by chance says nothing of what any trial did.
  const isFlaky = trials.some(
    ({ verdict }) => verdict.status !== "unjudged" && verdict.details?.flaky,
  );
  if (!failures[0] || isFlaky) return undefined;
  const correction = correctionIn(task, trials);
  const origin = {
    ...owner,
    runId: context.runId,
    tasks: [taskText(task)],
    feedback: failures[0].verdict.feedback,
  };

  let worded: string;
  if (correction && context.model !== undefined) {
    const kind = namesTheFix(correction)
      ? undefined
      : await kindOfFailure(store, owner, correction);
    if (kind) origin.tasks = kind.corrections.map((each) => each.task);
    // The stronger model, which found the answer, is the one that can say why it is right.
    worded = await (kind
      ? wordRule(kind, context, escalatedTo)
      : wordLesson(correction, context, escalatedTo));
  } else {
    // Skip reflections that are only a copy of the feedback.
    const reflected = failures.findLast(
      ({ reflection, verdict }) => reflection && reflection !== verdict.feedback,
    );
    worded = toAdvice(reflected?.reflection ?? "");
    if (pass && givesAway(worded, pass.output)) return undefined;
  }
  const advice = withoutRecalled(worded, lessons);
  const outputs = trials.map(({ output }) => asText(output));
  if (!bearsOn(advice, [...origin.tasks, origin.feedback, ...outputs])) return undefined;
  return lessonFrom(advice, { ...origin, isConfirmed: correction !== undefined }, context);
}
