import type { MemoryEdit, MemoryItem, StoredLesson } from "../../store/lesson-store.js";
import type { Entry, MemoryIndex } from "../item-index.js";
import { usefulness } from "./lesson.js";
import type { LessonEntry, LessonIndex } from "./lesson-index.js";

/** Adds a suffix if the id is taken, as by a lesson that was reworded but kept its id. */
export function withFreeId(lesson: StoredLesson, isTaken: (id: string) => boolean): StoredLesson {
  let { id } = lesson;
  for (let number = 2; isTaken(id); number++) id = `${lesson.id}-${number}`;
  return { ...lesson, id };
}

/** The edit that inserts a lesson or merges it with its duplicate, and the resulting lesson. */
export function admit(
  index: LessonIndex,
  lesson: StoredLesson,
  duplicate?: LessonEntry,
): [MemoryEdit<StoredLesson>, StoredLesson] {
  const known = duplicate?.item;
  if (duplicate && known && lesson.source === "human" && known.source === "human") {
    const active: StoredLesson = { ...known, status: "active" };
    return [{ update: [{ ...active, row: duplicate.row }] }, active];
  }
  // A person's words outrank a run's, and a proven lesson's outrank a candidate's.
  const replaces =
    lesson.source === "human" || (known?.status === "candidate" && lesson.status === "active");
  if (known && !replaces) return [{}, known];
  if (!duplicate || !known) {
    const fresh = withFreeId(lesson, (id) => index.all.some((entry) => entry.item.id === id));
    return [{ insert: [fresh] }, fresh];
  }
  const merged: StoredLesson = {
    ...known,
    text: lesson.text,
    source: lesson.source,
    status: "active",
    runId: lesson.runId ?? known.runId,
    pattern: lesson.pattern || known.pattern,
    task: lesson.task || known.task,
  };
  return [{ remove: [duplicate.row], insert: [merged] }, merged];
}

/** Candidates go first, then the least useful, then the least used, then the oldest. */
function byExpendability({ item: a }: Entry<MemoryItem>, { item: b }: Entry<MemoryItem>): number {
  const rank = ({ status }: MemoryItem): number => Number(status === "active");
  return (
    rank(a) - rank(b) ||
    usefulness(a) - usefulness(b) ||
    a.uses - b.uses ||
    a.createdAt - b.createdAt
  );
}

/** The rows to evict so that `item` fits under `cap`; undefined if too few may be evicted. */
export function evictionsFor<Item extends MemoryItem>(
  index: MemoryIndex<Item>,
  item: Item,
  cap: number,
): number[] | undefined {
  const excess = index.size - index.retired.size + 1 - cap;
  if (excess <= 0) return [];
  if (excess > index.evictable.size) return undefined;
  const expendable = [...index.evictable]
    .filter(({ item: old }) => item.status === "active" || old.status === "candidate")
    .sort((a, b) => byExpendability(a, b) || a.row - b.row);
  return expendable.length < excess ? undefined : expendable.slice(0, excess).map(({ row }) => row);
}
