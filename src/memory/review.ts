// What a person's word on a finished run does to its memory.
import { returnedTrial } from "../core/result.js";
import type { Decision } from "../core/review.js";
import type { Outcome } from "../core/roles.js";
import type { Owner } from "../core/scope.js";
import { inputsText } from "../prompts/chat.js";
import type { FinishedRun } from "../store/finished-run.js";
import type { StoredExample, StoredLesson } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { redact } from "../system/secrets.js";
import {
  exampleOutput,
  exampleSteps,
  exampleTask,
  fits,
  holdsSecret,
  newExample,
} from "./examples/example.js";
import { keepPrecedents } from "./examples/precedents.js";
import { scopedExamples } from "./examples/scoped-examples.js";
import { saysSomething } from "./lessons/advice.js";
import { addWritten, lessonBook } from "./lessons/book.js";
import { newLesson, taskExcerpt, tidy } from "./lessons/lesson.js";
import { countUses } from "./measuring.js";
import { lessonSettings } from "./options.js";

/** What the review of a finished run changed in its memory. */
export interface Teaching {
  /** The task's example from now on, if the review gave it one. */
  example: StoredExample | null;
  /** Made from the reason for a rejection. */
  lesson: StoredLesson | null;
  /** The lessons that the run had taught by an output now found wrong. They are candidates again. */
  demoted: StoredLesson[];
}

/** Counts again what the run was shown, by its verdicts as they now stand. */
async function recount(store: Store, owner: Owner, { events, result }: FinishedRun): Promise<void> {
  const own = events.filter(({ parentId }) => !parentId);
  const draw = own.find(({ key }) => /^\d+\/learn\/token$/.test(key));
  if (draw?.type !== "effect") return;
  const firsts = new Map<string, Outcome<unknown>["lessons"][number]>();
  for (const event of own.toReversed())
    if (event.type === "lessons-recalled")
      for (const lesson of event.lessons) firsts.set(lesson.id, { ...lesson, trial: event.trial });
  const { examples } = own.find((event) => event.type === "examples-recalled") ?? {};
  const shown = { trials: result.trials, lessons: [...firsts.values()], examples };
  await countUses(store, owner, shown, async () => `${result.runId} ${draw.value}`);
}

/** `run` has the review in its result, and `seen` is the trial that was reviewed. It calls no model, and may be repeated. */
export async function teachFrom(
  store: Store,
  run: FinishedRun,
  review: Decision,
  seen: number,
): Promise<Teaching> {
  const { start, result, owner } = run;
  const { runId } = result;
  const trial = result.trials[seen - 1];
  const given = trial?.output === undefined ? "" : exampleOutput(trial.output);
  const right = review.decision === "reject" ? "" : exampleOutput(returnedTrial(result)?.output);
  const asked = { ...exampleTask(start, owner), ...owner, runId };
  const examples = scopedExamples(store, lessonSettings(owner));
  const taught: Teaching = { example: null, lesson: null, demoted: [] };

  await recount(store, owner, run);
  const own = run.events.filter(({ parentId }) => !parentId);
  await keepPrecedents(store, owner, runId, result.trials, own);
  if (given !== right) {
    // It is kept as retired, so that a later pass with the same output does not bring it back.
    const wrong = newExample({ ...asked, output: redact(given), status: "retired" });
    if (fits(wrong) && given.trim()) await examples.keep(wrong);
    const book = lessonBook(store, owner);
    for (const { id, source, status, pinned, ...lesson } of await book.list())
      if (lesson.runId === runId && source === "run" && status === "active" && !pinned)
        taught.demoted.push(await book.update(id, { status: "candidate" }));
  }
  const example = newExample({
    ...asked,
    output: right,
    steps: right === given ? exampleSteps(trial?.trace) : undefined,
    mistake: fits({ task: "", output: given }) ? redact(given) : undefined,
  });
  if (right.trim() && fits(example) && (review.decision === "correct" || !holdsSecret(right)))
    taught.example = (await examples.keep(example)) ?? null;
  if (review.decision === "reject" && saysSomething(review.reason)) {
    const task = taskExcerpt(inputsText(start));
    taught.lesson = await addWritten(
      store,
      newLesson({ ...owner, runId, text: tidy(review.reason), task }),
    );
  }
  return taught;
}
