// Lessons and examples as the page lists them: those of the store, and those of the memory file.
import { existsSync } from "node:fs";
import { usageError } from "../core/errors.js";
import { effectOf } from "../memory/effect.js";
import { exampleBook } from "../memory/examples/book.js";
import { scopedExamples } from "../memory/examples/scoped-examples.js";
import { itemsIn } from "../memory/file.js";
import { lessonBook } from "../memory/lessons/book.js";
import { lessonSettings } from "../memory/options.js";
import { plainText } from "../search/terms.js";
import type { Store } from "../store/store.js";
import { type Answers, type ItemName, PAGE_SIZE, type ShownItem } from "./protocol.js";

const ORDERS: Record<string, (item: ShownItem) => number> = {
  newest: ({ createdAt }) => -createdAt,
  oldest: ({ createdAt }) => createdAt,
  used: ({ uses }) => -uses,
  failing: ({ failures }) => -failures,
};

/** A file's line that the store has too is listed once, as the store has it. */
async function itemsOf(store: Store, kind: string, file: string | undefined): Promise<ShownItem[]> {
  const isLessons = kind === "lessons";
  const stored: ShownItem[] = await (isLessons ? lessonBook : exampleBook)(store).list();
  const known = new Set(stored.map(({ scope, id }) => `${scope} ${id}`));
  const given = file && existsSync(file) ? await itemsIn(file, {}) : [];
  const own = given.filter(
    (item) => "text" in item === isLessons && !known.has(`${item.scope} ${item.id}`),
  );
  return [
    ...own.map((item) => ({ ...item, createdAt: 0, effect: effectOf(undefined), file })),
    ...stored,
  ];
}

export async function memoryPage(
  store: Store,
  query: URLSearchParams,
  file?: string,
): Promise<Answers["memory"]> {
  const all = await itemsOf(store, query.get("kind") ?? "", file);
  const [status, words] = [
    query.get("status"),
    plainText(query.get("search") ?? "")
      .split(/\s+/)
      .filter(Boolean),
  ];
  const matches = (item: ShownItem): boolean => {
    const own = "text" in item ? [item.text, item.pattern] : [item.task, item.output];
    const text =
      words.length > 0 ? plainText([item.id, item.scope, item.program, ...own].join(" ")) : "";
    return (!status || item.status === status) && words.every((word) => text.includes(word));
  };
  const name = query.get("sort") ?? "";
  const order = (Object.hasOwn(ORDERS, name) ? ORDERS[name] : ORDERS.newest) as (
    item: ShownItem,
  ) => number;
  const found = all.filter(matches).sort((a, b) => order(a) - order(b));
  const start = PAGE_SIZE * Number(query.get("page"));
  return { items: found.slice(start, start + PAGE_SIZE), found: found.length, total: all.length };
}

/** An example of the file is retired by a record in the store, which outranks it. */
export async function retire(
  store: Store,
  { kind, scope, id }: ItemName,
  file?: string,
): Promise<void> {
  const item = (await itemsOf(store, kind, file)).find(
    (each) => each.scope === scope && each.id === id,
  );
  if (!item) throw usageError("It has been removed meanwhile.");
  const change = { status: "retired", pinned: false } as const;
  if (!item.file)
    await (kind === "lessons" ? lessonBook : exampleBook)(store, { scope }).update(id, change);
  else if ("text" in item)
    throw usageError(`This lesson is in ${item.file}. Delete its line there.`);
  else {
    const examples = scopedExamples(store, lessonSettings({ scope, program: item.program }));
    await examples.keep({ ...item, ...change, source: "human", createdAt: Date.now() });
  }
}
