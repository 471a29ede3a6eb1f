import { usageError } from "../../core/errors.js";
import { type Owner, ownerOf } from "../../core/scope.js";
import type { MemoryEdit, StoredExample } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { type MemoryBook, memoryBook } from "../book.js";
import type { Effect } from "../effect.js";
import type { ImportReport } from "../lessons/importing.js";
import { type ExampleLine, requireExample } from "../lines.js";
import { lessonSettings } from "../options.js";
import { exampleOutput, exampleTask, newExample, placeKey } from "./example.js";
import type { ExampleEntry, ExampleIndex } from "./recall.js";
import { scopedExamples } from "./scoped-examples.js";

export interface ExampleReport extends StoredExample {
  effect: Effect;
}

/** A store's examples, for people to read and to edit. */
export interface ExampleBook extends MemoryBook<StoredExample> {
  /** Adds an active example that is never evicted. It takes the place of the task's earlier one. */
  add(task: unknown, output: unknown): Promise<StoredExample>;
}

/** A line is matched by its task and output. An active one replaces its task's active example. */
function planImport(
  index: ExampleIndex,
  lines: readonly ExampleLine[],
  replace: boolean,
  report: ImportReport,
): Required<MemoryEdit<StoredExample>> {
  const keyOf = (example: StoredExample): string => `${placeKey(example)} ${example.output}`;
  const stored = new Map(index.all.map((entry) => [keyOf(entry.item), entry]));
  const given = new Map<string, StoredExample>();
  const active = new Map<string, StoredExample>();
  for (const line of lines) {
    const example = newExample({ ...line, id: undefined, ...index.owner });
    if (given.has(keyOf(example))) report.unchanged++;
    else if (example.status === "active" && active.has(placeKey(example)))
      throw usageError(
        `Nothing was imported. The task "${example.task.slice(0, 80)}" has two outputs. Keep one.`,
      );
    given.set(keyOf(example), example);
    if (example.status === "active") active.set(placeKey(example), example);
  }
  const absent = [...stored].flatMap(([key, entry]) => (given.has(key) ? [] : entry));
  const isReplaced = ({ item }: ExampleEntry): boolean =>
    item.status === "active" && active.has(placeKey(item));
  const replaced = new Set(absent.filter(isReplaced).map(({ item }) => placeKey(item)));
  report.absent += absent.length - replaced.size;

  const update: (StoredExample & { row: number })[] = [];
  const insert: StoredExample[] = [];
  for (const [key, example] of given) {
    const known = stored.get(key);
    const differs = (["status", "source", "pinned"] as const).some(
      (field) => known?.item[field] !== example[field],
    );
    if (!known) insert.push(example);
    else if (differs) update.push({ ...example, row: known.row });
    report[
      !known && !replaced.has(placeKey(example)) ? "added" : differs ? "updated" : "unchanged"
    ]++;
  }
  return {
    remove: absent.filter((entry) => replace || isReplaced(entry)).map(({ row }) => row),
    update,
    insert,
  };
}

/** With a scope, the book holds only that one, and imports into it. Without, it holds them all. */
export function exampleBook(store: Store, whose: Partial<Owner> = {}): ExampleBook {
  const table = store.examples;
  const book = memoryBook({ noun: "example", table, planImport }, whose);
  const settings = lessonSettings(whose);
  return {
    ...book,
    async add(task, output) {
      const draft = {
        task: exampleTask({ task: task ?? "" }, settings).task,
        output: exampleOutput(output ?? ""),
        ...ownerOf(settings),
      };
      requireExample(draft);
      return (await scopedExamples(store, settings).keep(newExample(draft))) as StoredExample;
    },
  };
}
