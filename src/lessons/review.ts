import { parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { returnedTrial } from "../core/result.js";
import { taskText } from "../prompts/chat.js";
import type { FinishedRun } from "../store/finished-run.js";
import type { StoredExample, StoredLesson } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { redact } from "../system/secrets.js";
import { saysSomething } from "./advice.js";
import { addWritten, lessonBook } from "./book.js";
import { exampleOutput, exampleSteps, exampleTask, fits, newExample } from "./example.js";
import { requireExample } from "./file-format.js";
import { newLesson, requireAdvice, taskExcerpt } from "./lesson.js";
import { lessonSettings } from "./options.js";
import { scopedExamples } from "./scoped-examples.js";

/** Exactly one of these. */
export interface ReviewDecision {
  /** The run's output is right. */
  accept?: boolean;
  /** Why it is wrong. A waiting run gets it as feedback. Of a finished run, words that would help on another task become a lesson. */
  reject?: string;
  /** The output that it should have had. */
  correct?: unknown;
}

/** What the review of a finished run changed in its memory. */
export interface Taught {
  runId: string;
  decision: "accept" | "reject" | "correct";
  scope: string;
  /** The task's example from now on, if the review gave it one. */
  example: StoredExample | null;
  /** Made from the reason for a rejection. */
  lesson: StoredLesson | null;
  /** The lessons that the run had taught by an output now found wrong. They are candidates again. */
  demoted: StoredLesson[];
}

/** Where the run's output was a JSON value, a correction in text is read as one. */
export function readCorrection(correct: unknown, output: unknown): unknown {
  if (typeof correct !== "string" || typeof (output ?? "") === "string") return correct;
  const value = parseJson(correct);
  if (value !== undefined) return value;
  throw usageError(
    "This run's output is JSON, and the correction is not. Give the whole right value as JSON.",
  );
}

/** Teaches from a person's word on a finished run. It calls no model, and leaves the run's record as it is. */
export async function teachFrom(
  store: Store,
  { start, result, scope }: FinishedRun,
  decision: Taught["decision"],
  options: ReviewDecision,
): Promise<Taught> {
  const { runId } = result;
  const trial = returnedTrial(result);
  const given = trial?.output === undefined ? undefined : exampleOutput(trial.output);
  if (given === undefined && decision !== "correct")
    throw usageError(
      `Run ${runId} has no output to ${decision}. Give the right one as a correction.`,
    );
  const asked = { ...exampleTask(start), scope, runId };
  const right = {
    accept: () => given,
    reject: () => undefined,
    correct: () => exampleOutput(readCorrection(options.correct, trial?.output)),
  }[decision]();
  // Everything is checked before anything is changed.
  if (right !== undefined) requireExample({ ...asked, output: right });
  const reason = options.reject === undefined ? "" : requireAdvice(redact(options.reject));

  const examples = scopedExamples(store, lessonSettings({ scope }));
  const review: Taught = { runId, decision, scope, example: null, lesson: null, demoted: [] };
  if (given !== undefined && given !== right) {
    // It is kept as retired, so that a later pass with the same output does not bring it back.
    const wrong = newExample({ ...asked, output: given, status: "retired" });
    if (fits(wrong) && given.trim()) await examples.keep(wrong);
    const book = lessonBook(store, { scope });
    for (const lesson of await book.list()) {
      if (
        lesson.runId === runId &&
        lesson.source === "run" &&
        lesson.status === "active" &&
        !lesson.pinned
      )
        review.demoted.push(await book.update(lesson.id, { status: "candidate" }));
    }
  }
  if (right !== undefined) {
    const steps = right === given ? exampleSteps(trial?.trace) : undefined;
    const example = newExample({
      ...asked,
      output: right,
      steps,
      mistake: given && fits({ task: "", output: given }) ? given : undefined,
    });
    review.example = (await examples.keep(example)) ?? null;
  }
  if (saysSomething(reason))
    review.lesson = await addWritten(
      store,
      newLesson({ scope, runId, text: reason, task: taskExcerpt(taskText(start.task)) }),
    );
  return review;
}
