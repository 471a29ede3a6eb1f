import type { RecalledExample } from "../../core/examples.js";
import { estimateTokens } from "../../core/text.js";
import { describeExample } from "../../prompts/prompt.js";
import { resolveEmbedder } from "../../search/embedder.js";
import type { MemoryEdit, StoredExample } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { byMeaning } from "../embeddings.js";
import { editMemory, MemoryIndex } from "../item-index.js";
import { evictionsFor } from "../lessons/admit.js";
import type { Caller } from "../lessons/scoped-lessons.js";
import { drawWithheld } from "../measuring.js";
import { CAPS, type LessonSettings } from "../options.js";
import { asShown, type ExampleTask, isForSameInstructions } from "./example.js";
import { nearestProcedures } from "./procedures.js";
import {
  type ExampleEntry,
  type ExampleIndex,
  examplesOf,
  matchedText,
  nearestExamples,
  standingExamples,
} from "./recall.js";

export interface ScopedExamples {
  index: ExampleIndex;
  recall(
    task: ExampleTask,
    count: number,
    caller: Caller,
    standing?: number,
    /** In place of a search: those to show, the best first. */
    found?: readonly ExampleEntry[],
  ): Promise<RecalledExample[]>;
  recallProcedures(task: ExampleTask, caller: Caller): Promise<RecalledExample[]>;
  /** Gives the task's example as it then stands, if it has one. */
  keep(example: StoredExample): Promise<StoredExample | undefined>;
}

/**
 * A task has one active example. A person's takes the place of any other; a run's is not kept if the
 * task has one, or if that output was rejected. A retired one takes the place of its own output.
 */
export function admitExample(
  index: ExampleIndex,
  example: StoredExample,
  cap: number,
): [MemoryEdit<StoredExample>, StoredExample | undefined] {
  const known = examplesOf(index, example);
  const same = known.find(({ item }) => item.output === example.output);
  const active = known.find(({ item }) => item.status === "active");
  if (example.source === "run") {
    if (same || active) return [{}, active?.item];
    const remove = evictionsFor(index, example, cap);
    return remove ? [{ remove, insert: [example] }, example] : [{}, undefined];
  }
  const replaced = example.status === "active" && active && active !== same ? [active.row] : [];
  if (!same) return [{ remove: replaced, insert: [example] }, example];
  const changed = { ...same.item, status: example.status, source: example.source };
  return [{ remove: replaced, update: [{ ...changed, row: same.row }] }, changed];
}

/** Recalls and stores the examples of one scope. Those `given` are recalled with them. */
export function scopedExamples(
  store: Store,
  settings: LessonSettings,
  given?: readonly StoredExample[],
  isHidden: (example: StoredExample) => boolean = () => false,
): ScopedExamples {
  const index = MemoryIndex.of(store.examples, settings, given);
  const embedder = resolveEmbedder(settings.embedder);
  return {
    index,
    async recall(task, count, caller, standing = 0, ranked = undefined) {
      await index.refresh();
      const found =
        ranked ??
        (await nearestExamples(index, task, count, byMeaning(store.examples, embedder, caller)));
      const present = new Set(task.documents?.map(({ hash }) => hash));
      const chosen = new Map<ExampleEntry, RecalledExample>();
      let tokens = settings.exampleTokens;
      const always = new Set(standingExamples(index, task, standing));
      let places = count;
      for (const entry of found) {
        const example =
          places > 0 && !isHidden(entry.item) ? asShown(entry.item, present) : undefined;
        const size = example && !always.has(entry) ? estimateTokens(describeExample(example)) : 0;
        if (!example || size > tokens) continue;
        tokens -= size;
        places--;
        if (!always.has(entry)) chosen.set(entry, example);
      }
      for (const entry of always) {
        const example = isHidden(entry.item) ? undefined : asShown(entry.item, present);
        if (example) chosen.set(entry, { ...example, isStanding: true });
      }
      if (
        chosen.size === 0 &&
        given?.length &&
        !given.some((each) => isForSameInstructions(each, task))
      )
        caller.notice(
          "The memory file's examples were learned under other instructions, and are not shown. A named program keeps its examples when its instruction is edited.",
        );
      const draws = await drawWithheld([...chosen.keys()], settings.withhold, caller);
      return Array.from(chosen, ([entry, example]) =>
        draws.has(entry) ? { ...example, withheld: draws.get(entry) } : example,
      );
    },
    async recallProcedures(task, caller) {
      await index.refresh();
      const found = nearestProcedures(index, task, isHidden);
      const draws = await drawWithheld(found, settings.withhold, caller);
      return found.map((entry) => ({
        id: entry.item.id,
        task: matchedText(entry.item),
        output: entry.item.output,
        ...(draws.has(entry) && { withheld: draws.get(entry) }),
      }));
    },
    keep: (example) =>
      editMemory([index], () => admitExample(index, example, settings.cap ?? CAPS.examples)),
  };
}
