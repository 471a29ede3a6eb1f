import type { MemoryEdit, StoredLesson } from "../../store/lesson-store.js";
import type { LessonLine } from "../lines.js";
import { type Fingerprint, fingerprintOf } from "../similarity.js";
import { withFreeId } from "./admit.js";
import { newLesson } from "./lesson.js";
import type { LessonEntry, LessonIndex } from "./lesson-index.js";

export interface ImportReport {
  added: number;
  updated: number;
  /** Lines that say what the store, or an earlier line, already says. */
  unchanged: number;
  /** Lessons of the file's scopes that it lacks: removed under `replace`, and otherwise kept. */
  absent: number;
  /** Set if the file also has lines of the other kind, which its own book imports. */
  others?: number;
}

/** Equal for texts that differ only in case, punctuation, inflection and small words. */
const keyOf = ({ qualifiers, terms }: Fingerprint): string => `${qualifiers}\n${terms.join(" ")}`;

/** The edit that brings one scope into line with a file. A line is matched by id, else by text. */
export function planImport(
  index: LessonIndex,
  lines: readonly LessonLine[],
  replace: boolean,
  report: ImportReport,
): Required<MemoryEdit<StoredLesson>> {
  const entries = index.all;
  const byId = new Map(entries.map((entry) => [entry.item.id, entry]));
  const byKey = new Map(entries.map((entry) => [keyOf(fingerprintOf(entry.item.text)), entry]));
  const ids = new Set([...byId.keys(), ...lines.flatMap(({ id }) => id ?? [])]);
  const matched = new Set<LessonEntry>();
  const keys = new Set<string>();
  const remove: number[] = [];
  const update: (StoredLesson & { row: number })[] = [];
  const insert: StoredLesson[] = [];

  // Lines with a stored id go first, so that no other line matches their lesson by its text.
  const isKnown = ({ id = "" }: LessonLine): number => Number(byId.has(id));
  for (const line of lines.toSorted((a, b) => isKnown(b) - isKnown(a))) {
    const key = keyOf(fingerprintOf(line.text));
    const named = byId.get(line.id ?? "");
    const duplicate = byKey.get(key);
    const entry = named ?? (duplicate && !matched.has(duplicate) ? duplicate : undefined);
    if (!named && keys.has(key)) report.unchanged++;
    else if (entry) {
      matched.add(entry);
      const next = revised(entry.item, named ? line : { ...line, text: entry.item.text });
      const differs = (...fields: (keyof StoredLesson)[]): boolean =>
        fields.some((field) => next[field] !== entry.item[field]);
      const reworded = differs("text", "pattern", "task");
      const marked = differs("status", "source", "pinned");
      if (reworded) {
        remove.push(entry.row);
        insert.push(next);
      } else if (marked) update.push({ ...next, row: entry.row });
      report[reworded || marked ? "updated" : "unchanged"]++;
    } else {
      const lesson = newLesson({ ...line, ...index.owner });
      const fresh = line.id ? lesson : withFreeId(lesson, (id) => ids.has(id));
      ids.add(fresh.id);
      insert.push(fresh);
      report.added++;
    }
    keys.add(key);
  }

  const absent = entries.filter((entry) => !matched.has(entry));
  report.absent += absent.length;
  return { remove: replace ? remove.concat(absent.map(({ row }) => row)) : remove, update, insert };
}

/** Applies a line to a stored lesson. Counts are kept, and rewording makes its source `human`. */
function revised(known: StoredLesson, line: LessonLine): StoredLesson {
  const { text, pattern = known.pattern, task = known.task, status = known.status } = line;
  const isTheirs = text !== known.text || line.source === "human" || !line.id;
  // An export leaves `pinned` out when it is false, so a full line without it unpins.
  const pinned = line.pinned ?? (line.source ? false : known.pinned);
  const source = isTheirs ? "human" : known.source;
  return { ...known, text, pattern, task, status, pinned, source };
}
