import { usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import { type Owner, ownerKey, ownerOf } from "../../core/scope.js";
import { clip } from "../../core/text.js";
import type { MemoryItem, StoredLesson } from "../../store/lesson-store.js";
import { redact } from "../../system/secrets.js";
import { printable } from "../../system/terminal.js";

/** About 300 tokens, so that the longest lesson fits the default cap. */
const MAX_LESSON_CHARS = 1000;
const MAX_PATTERN_CHARS = 300;
const MAX_TASK_CHARS = 400;

/** Collapses text to one line, without invisible characters that could hide an instruction. */
export function tidy(text: string): string {
  return printable(text)
    .replace(/(?![\u200c\u200d])\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}

export const patternExcerpt = (text: string): string => tidy(clip(redact(text), MAX_PATTERN_CHARS));
export const taskExcerpt = (text: string): string => tidy(clip(redact(text), MAX_TASK_CHARS));

export function requireAdvice(text: unknown): string {
  const advice = typeof text === "string" ? tidy(text) : "";
  if (!advice) throw usageError("A lesson needs text.");
  if (advice.length <= MAX_LESSON_CHARS) return advice;
  throw usageError(
    `A lesson may have ${MAX_LESSON_CHARS} characters, and this has ${advice.length}. Split it.`,
  );
}

type Draft = Pick<StoredLesson, "scope" | "text"> & Partial<StoredLesson>;

/** Unless the draft says otherwise, an active lesson that a person has just written. */
export function newLesson(draft: Draft): StoredLesson {
  const { text, pattern = "", task = "", id = hash([ownerKey(draft), text]).slice(0, 10) } = draft;
  return { id, ...ownerOf(draft), text, pattern, task, ...recordOf(draft) };
}

/** An item's origin and counts: unless the draft says otherwise, active, new and a person's. */
export function recordOf(draft: Partial<MemoryItem>): Omit<MemoryItem, "id" | keyof Owner> {
  return {
    status: draft.status ?? "active",
    source: draft.source ?? "human",
    pinned: draft.pinned ?? false,
    runId: draft.runId ?? null,
    createdAt: draft.createdAt ?? Date.now(),
    uses: draft.uses ?? 0,
    passes: draft.passes ?? 0,
    failures: draft.failures ?? 0,
  };
}

/** The pass rate of its uses, smoothed toward 0.5 while they are few. */
export function usefulness({ passes, failures }: MemoryItem): number {
  return (passes + 1) / (passes + failures + 2);
}
