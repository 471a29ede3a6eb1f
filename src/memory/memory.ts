import { correctionAfter } from "../core/correction.js";
import { usageError } from "../core/errors.js";
import type { Lesson } from "../core/lessons.js";
import { isAnswer } from "../core/review.js";
import type { Context, Memory, Outcome } from "../core/roles.js";
import { type Owner, ownerOf } from "../core/scope.js";
import { isConfirmed } from "../core/verdict.js";
import { describeProcedure, toProcedure } from "../procedures/procedure.js";
import { diagnosisIn } from "../prompts/diagnosis.js";
import type { StoredExample } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { redact } from "../system/secrets.js";
import {
  exampleOutput,
  exampleSteps,
  exampleTask,
  fits,
  holdsSecret,
  MAX_EXAMPLE_CHARS,
  newExample,
} from "./examples/example.js";
import { guessingMemory } from "./examples/guessing.js";
import { keepPrecedents, recallPrecedents } from "./examples/precedents.js";
import { followedIn } from "./examples/procedures.js";
import { matchedText } from "./examples/recall.js";
import { scopedExamples } from "./examples/scoped-examples.js";
import { type Learned, readMemoryFile } from "./file.js";
import { scopedLessons } from "./lessons/scoped-lessons.js";
import { failuresOf, lessonOf } from "./lessons/teaching.js";
import { countUses } from "./measuring.js";
import { NO_STORE } from "./no-store.js";
import { type LessonOptions, lessonSettings } from "./options.js";

const SHOWN_WHEN_GATED = 6;

/** The built-in memory, over a store. `solve` makes one itself when it is given a store. */
export function lessonMemory(
  store: Store,
  options: Omit<LessonOptions, "file"> = {},
): Memory<unknown> {
  if (Reflect.get(options, "file") !== undefined)
    throw usageError("`lessonMemory` reads no file. Pass `lessons: { file }` to the run itself.");
  return memoryOf(store, options);
}

/** As `lessonMemory`, with what the options' file holds. Without a store it learns nothing. */
export async function openMemory(
  store: Store | undefined,
  options: LessonOptions,
): Promise<Memory<unknown>> {
  return memoryOf(store, options, await readMemoryFile(options));
}

/** No task is shown an example for which `isHidden` holds. */
export function memoryOf(
  given: Store | undefined,
  options: LessonOptions,
  learned?: Learned,
  isHidden?: (example: StoredExample) => boolean,
): Memory<unknown> {
  const store = given ?? NO_STORE;
  const settings = lessonSettings({ ...options, embedder: options.embedder ?? learned?.embedder });
  const owner = ownerOf(settings);
  const lessons = scopedLessons(store, settings, learned?.lessons);
  const examples = scopedExamples(store, settings, learned?.examples, isHidden);
  const shown = settings.examples ?? learned?.shown ?? 0;

  const learn = async (
    outcome: Outcome<unknown>,
    context: Context,
    isReviewed = false,
  ): Promise<Lesson[]> => {
    // The run id alone would not do as a token: it can be reused after a removal.
    const token = async (): Promise<string> => `${context.runId} ${await context.random("token")}`;
    for (const notice of await countUses(store, owner, outcome, token)) context.notice(notice);
    // A file's setting alone keeps nothing: it does not say that this run's check can be trusted.
    const example =
      settings.examples || isReviewed ? await exampleOf(outcome, owner, context) : undefined;
    const effects = context.effects.all().filter(({ runId }) => runId === context.runId);
    const isTheirs = effects.some((effect) => isAnswer(effect) && effect.role === "critic");
    if (example) await examples.keep(isTheirs ? { ...example, source: "human" } : example);
    await keepPrecedents(store, owner, context.storedRunId, outcome.trials, effects);
    // What the books of one world say is of no use in another.
    const isOfBooks = outcome.trials.some(({ state }) => diagnosisIn(state));
    const lesson = isOfBooks ? undefined : await lessonOf(outcome, owner, context);
    const { kept } = lesson ? await lessons.keep(lesson, context) : {};
    return kept?.status === "active" ? [{ id: kept.id, text: kept.text }] : [];
  };
  const precedents: Memory<unknown>["recallPrecedents"] = (judged, context) =>
    recallPrecedents(store, owner, judged, context);

  const memory: Memory<unknown> = {
    recall: lessons.recall,
    scope: owner.scope,
    ...(learned?.instruction && { instruction: learned.instruction }),
    ...(learned?.sure !== undefined && shown > 0 && { sure: learned.sure }),
    ...(settings.learn && given && { learn }),
    guessing(run) {
      const count = settings.examples ?? learned?.shown ?? SHOWN_WHEN_GATED;
      const named = options.embedder ?? learned?.embedder;
      const source = {
        owner,
        examples,
        count,
        standing: learned?.standing,
        isHidden,
        embedder: named,
      };
      const own = { ...memory, ...guessingMemory(source, run) };
      if (!run.isGated) return own;
      const learnFromPerson: Memory<unknown>["learn"] = (outcome, context) =>
        Object(outcome.trials.at(-1)?.verdict).basis === "human"
          ? learn(outcome, context, true)
          : [];
      return { ...own, recallPrecedents: precedents, learn: memory.learn && learnFromPerson };
    },
  };
  if (shown > 0) {
    memory.recallExamples = (brief, context) =>
      examples.recall(exampleTask(brief, owner), shown, context, learned?.standing);
    memory.recallProcedures = (brief, context) =>
      examples.recallProcedures(exampleTask(brief, owner), context);
    memory.recallPrecedents = precedents;
  }
  return memory;
}

async function exampleOf(
  outcome: Outcome<unknown>,
  owner: Owner,
  context: Context,
): Promise<StoredExample | undefined> {
  const {
    failures: [first],
    pass,
  } = failuresOf(outcome.trials);
  if (!pass || pass.output === undefined || !isConfirmed(pass.verdict)) return undefined;
  const followed = followedIn(pass);
  // It would be the same procedure again.
  if (followed?.isExact && followed.wasEnough) return undefined;
  const actions = await outcome.shorten?.(outcome, pass, context);
  const task = exampleTask(outcome, owner);
  const example = newExample({
    ...task,
    ...owner,
    output: exampleOutput(actions ?? pass.output),
    steps: actions
      ? describeProcedure(toProcedure(matchedText(task), actions))
      : exampleSteps(pass.trace),
    mistake:
      first && !actions
        ? redact(exampleOutput(first.output)).slice(0, MAX_EXAMPLE_CHARS)
        : undefined,
    source: "run",
    runId: context.storedRunId,
  });
  const isTheirs = correctionAfter(outcome.trials.slice(0, pass.number - 1));
  if (!isTheirs && holdsSecret(example.output))
    context.notice(
      "This output holds a secret of the environment, so it is not kept as an example.",
    );
  else if (fits(example)) return example;
  else
    context.notice(
      `This task and its output are too long to keep as an example: the limit is ${MAX_EXAMPLE_CHARS} characters.`,
    );
  return undefined;
}
