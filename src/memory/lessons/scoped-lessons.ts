import type { RecalledLesson } from "../../core/lessons.js";
import type { Context, Memory } from "../../core/roles.js";
import { estimateTokens } from "../../core/text.js";
import { inputsText } from "../../prompts/chat.js";
import { resolveEmbedder } from "../../search/embedder.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { byMeaning } from "../embeddings.js";
import { editMemory, MemoryIndex } from "../item-index.js";
import { drawWithheld } from "../measuring.js";
import { CAPS, type LessonSettings } from "../options.js";
import { DUPLICATE, fingerprintOf } from "../similarity.js";
import { admit, evictionsFor } from "./admit.js";
import { findDuplicate, type LessonEntry } from "./lesson-index.js";
import { mostRecent, mostRelevant } from "./recall.js";

/** The embedding similarity at which two lessons with the same qualifiers are duplicates. */
const SAME_MEANING = 0.92;

/** What recalling and keeping need of a run's context. */
export type Caller = Pick<Context, "notice" | "random" | "controls">;

/** `kept` if it was stored, `duplicate` if a stored lesson says the same, neither if there is no room. */
type Kept = { kept?: StoredLesson; duplicate?: StoredLesson };

interface ScopedLessons {
  recall(
    query: Parameters<Memory<unknown>["recall"]>[0],
    caller: Caller,
  ): Promise<RecalledLesson[]>;
  keep(lesson: StoredLesson, caller: Caller): Promise<Kept>;
}

/** Recalls and stores the lessons of one scope. Those `given` are recalled with them. */
export function scopedLessons(
  store: Store,
  settings: LessonSettings,
  given?: readonly StoredLesson[],
): ScopedLessons {
  const { scope, limit } = settings;
  const embedder = resolveEmbedder(settings.embedder);
  const index = MemoryIndex.of(store.lessons, settings);
  const recalling = given?.length ? MemoryIndex.of(store.lessons, settings, given) : index;

  const recall: ScopedLessons["recall"] = async ({ feedback, recalled, ...asked }, context) => {
    if (feedback !== undefined && settings.recall === "recent") return [];
    const kind = feedback === undefined ? "task" : "feedback";
    const meaning = byMeaning(store.lessons, embedder, context);
    await recalling.refresh();
    const pinned = [...recalling.given, ...recalling.pinned].filter(
      ({ item }) => item.pinned && item.status === "active",
    );
    // More than are shown, as some may not fit the token cap.
    const found =
      settings.recall === "recent"
        ? mostRecent(recalling, limit)
        : await mostRelevant(recalling, kind, feedback ?? inputsText(asked), 2 * limit, meaning);
    if (found.length === 0 && kind === "feedback") return [];

    const plain = ({ item: { id, text } }: LessonEntry): RecalledLesson => ({ id, text });
    const always = new Map(pinned.map(plain).map((lesson) => [lesson.text, lesson]));
    // New matches go first; lessons recalled earlier fill the places left.
    const ranked = new Map(
      [...found.map(plain), ...recalled].map((lesson) => [lesson.text, lesson]),
    );
    const chosen: RecalledLesson[] = [];
    let tokens = settings.maxTokens;
    for (const lesson of ranked.values()) {
      if (
        always.has(lesson.text) ||
        chosen.length === limit ||
        estimateTokens(lesson.text) > tokens
      )
        continue;
      tokens -= estimateTokens(lesson.text);
      chosen.push(lesson);
    }
    const drawable =
      kind === "task" ? found.filter(({ item }) => chosen.some(({ id }) => id === item.id)) : [];
    for (const [{ item }, withheld] of await drawWithheld(drawable, settings.withhold, context))
      Object.assign(chosen.find(({ id }) => id === item.id) as RecalledLesson, { withheld });
    return [...always.values(), ...chosen];
  };

  const keep: ScopedLessons["keep"] = async (lesson, context) => {
    const fingerprint = fingerprintOf(lesson.text);
    await index.refresh();
    const textOf = ({ text }: StoredLesson): string => text;
    const query = { text: lesson.text, kind: "advice", textOf, floor: SAME_MEANING, count: 5 };
    const paraphrases = findDuplicate(index, fingerprint, DUPLICATE.learned)
      ? []
      : await byMeaning(store.lessons, embedder, context)(() => index.all, query);
    return editMemory<StoredLesson, Kept>([index], () => {
      const duplicate =
        findDuplicate(index, fingerprint, DUPLICATE.learned) ??
        paraphrases.find(
          (entry) =>
            !entry.removed && fingerprintOf(entry.item.text).qualifiers === fingerprint.qualifiers,
        );
      const [edit, kept] = admit(index, lesson, duplicate);
      if (duplicate) return [edit, edit.insert ? { kept } : { duplicate: kept }];
      const remove = evictionsFor(index, lesson, settings.cap ?? CAPS.lessons);
      if (!remove && lesson.status === "active") {
        context.notice(
          `The scope ${scope} is full of lessons that may not be evicted. Raise its cap to learn more.`,
        );
      }
      return remove ? [{ ...edit, remove }, { kept }] : [{}, {}];
    });
  };

  return { recall, keep };
}
