import { messageOf } from "../core/errors.js";
import type { Context, Memory, Outcome, RecalledLesson } from "../core/roles.js";
import { Step } from "../core/step.js";
import { asText, clip, estimateTokens } from "../core/text.js";
import { bestTrial, type JudgedTrial } from "../core/trial.js";
import { resolveEmbedder } from "../search/embedder.js";
import type { LessonUse, StoredLesson } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { redact } from "../system/secrets.js";
import { admit, evictionsFor } from "./admit.js";
import { newLesson, tidy } from "./lesson.js";
import { gistOf, SAME, topicOf } from "./likeness.js";
import { nearest } from "./meaning.js";
import { type LessonOptions, lessonSettings } from "./options.js";
import { type ByMeaning, mostRecent, mostRelevant } from "./recall.js";
import { revise, Shelf } from "./shelf.js";
import { givesAway, looksInjected, toAdvice, withoutRecalled, wordLesson } from "./wording.js";

const MAX_PATTERN_CHARS = 300;
const MAX_TASK_CHARS = 400;
/** From here, two pieces of advice with the same numbers and negations are one. */
const SAME_MEANING = 0.92;

/** The built-in memory, over a store. `solve` makes one itself when it is given a store. */
export function lessonMemory(store: Store, options: LessonOptions = {}): Memory<unknown> {
  const settings = lessonSettings(options);
  const { scope, limit, withhold } = settings;
  const embedder = resolveEmbedder(settings.embedder);
  const shelf = Shelf.of(store.lessons, scope);

  const byMeaning =
    (context: Context): ByMeaning =>
    async (entries, query) => {
      if (!embedder) return [];
      const controls = context instanceof Step ? context.controls() : { signal: context.signal };
      try {
        return await nearest(shelf, entries(), query, embedder, controls);
      } catch (error) {
        context.signal.throwIfAborted();
        context.notice(`${messageOf(error)} Lessons are matched by full text alone.`);
        return [];
      }
    };

  const recall: Memory<unknown>["recall"] = async ({ task, feedback, recalled }, context) => {
    if (feedback !== undefined && settings.recall === "recent") return [];
    await shelf.refresh();
    const side = feedback === undefined ? "task" : "feedback";
    // More than are shown, as some may not fit the token cap.
    const found =
      settings.recall === "recent"
        ? mostRecent(shelf, limit)
        : await mostRelevant(shelf, side, feedback ?? asText(task), 2 * limit, byMeaning(context));
    if (found.length === 0) return [];

    // What answers this failure goes first; what was recalled before fills the places left.
    const ranked = new Map<string, RecalledLesson>(
      found.map(({ lesson: { id, text } }) => [id, { id, text }]),
    );
    for (const lesson of recalled) ranked.set(lesson.id, lesson);
    const chosen: RecalledLesson[] = [];
    let tokens = settings.maxTokens;
    for (const lesson of ranked.values()) {
      if (chosen.length === limit || estimateTokens(lesson.text) > tokens) continue;
      tokens -= estimateTokens(lesson.text);
      const drawn = side === "task" && withhold > 0;
      chosen.push(
        drawn ? { ...lesson, withheld: (await context.random(lesson.id)) < withhold } : lesson,
      );
    }
    return chosen;
  };

  const keep = async (
    lesson: StoredLesson,
    context: Context,
  ): Promise<StoredLesson | undefined> => {
    const gist = gistOf(lesson.text);
    await shelf.refresh();
    const query = { text: lesson.text, side: "advice", floor: SAME_MEANING, count: 5 } as const;
    const paraphrases = shelf.twinOf(gist, SAME.learned)
      ? []
      : await byMeaning(context)(() => shelf.all, query);
    return revise([shelf], () => {
      const twin =
        shelf.twinOf(gist, SAME.learned) ??
        paraphrases.find(
          (entry) => !entry.removed && gistOf(entry.lesson.text).stance === gist.stance,
        );
      const [edit, kept] = admit(shelf, lesson, twin);
      if (twin) return [edit, edit.insert && kept];
      const remove = evictionsFor(shelf, lesson, settings.cap);
      if (!remove && lesson.status === "active") {
        context.notice(
          `The scope ${scope} is full of lessons that may not be evicted. Raise its cap to learn more.`,
        );
      }
      return remove ? [{ ...edit, remove }, kept] : [{}, undefined];
    });
  };

  const learn = async (outcome: Outcome<unknown>, context: Context): Promise<RecalledLesson[]> => {
    const uses = usesIn(outcome);
    if (uses.length > 0) {
      // A run's id can be used again once the run is removed; this draw cannot.
      await store.lessons.recordUses(
        scope,
        `${context.runId} ${await context.random("token")}`,
        uses,
      );
    }
    const lesson = await lessonOf(outcome, scope, context);
    const kept = lesson && (await keep(lesson, context));
    return kept?.status === "active" ? [{ id: kept.id, text: kept.text }] : [];
  };

  return settings.learn ? { recall, learn } : { recall };
}

/** A lesson answers for the first trial that it was recalled for. */
function usesIn({ lessons, trials }: Outcome<unknown>): LessonUse[] {
  return lessons.flatMap(({ id, text, withheld, trial }) => {
    const status = trials[trial - 1]?.verdict.status ?? "unjudged";
    if (status === "unjudged") return [];
    return {
      id,
      text,
      passed: status === "passed",
      withheld: withheld === true,
      randomised: withheld !== undefined,
    };
  });
}

/** From a failure that was mended, an active lesson; from one that was not, a candidate at no cost. */
async function lessonOf(
  { task, trials, lessons }: Outcome<unknown>,
  scope: string,
  context: Context,
): Promise<StoredLesson | undefined> {
  const best = bestTrial(trials);
  const pass = best?.verdict.status === "passed" ? best : undefined;
  const failures = trials
    .slice(0, pass?.number)
    .filter((trial): trial is JudgedTrial<unknown> => trial.verdict.status === "failed");
  const [first] = failures;
  if (!first) return undefined;

  // Feedback that stood in for a reflection is no advice.
  const reflected = failures.findLast(
    ({ reflection, verdict }) => reflection && reflection !== verdict.feedback,
  );
  const hasModel = context instanceof Step && context.seat.model !== undefined;
  const worded =
    pass && hasModel
      ? await wordLesson(task, failures, pass, context)
      : toAdvice(reflected?.reflection ?? "");
  const text = redact(withoutRecalled(worded, lessons));
  if (!text || (pass && givesAway(text, pass.output))) return undefined;

  const suspect = looksInjected(text);
  if (pass && suspect)
    context.notice(
      "A lesson reads like an injected instruction, and is kept as a candidate for review.",
    );
  const excerpt = (whole: string, length: number): string => tidy(clip(redact(whole), length));
  const pattern = excerpt(first.verdict.feedback, MAX_PATTERN_CHARS);
  return newLesson({
    scope,
    text,
    pattern: topicOf(pattern).length > 0 ? pattern : "",
    task: excerpt(asText(task), MAX_TASK_CHARS),
    status: pass && !suspect ? "active" : "candidate",
    source: "run",
    runId: context.runId,
  });
}
