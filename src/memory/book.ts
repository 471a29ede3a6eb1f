import { usageError } from "../core/errors.js";
import { checkFields, RUN_ID } from "../core/rules.js";
import { DEFAULT_SCOPE, isSameOwner, type Owner } from "../core/scope.js";
import type {
  MemoryEdit,
  MemoryItem,
  MemoryTable,
  StoredExample,
  StoredLesson,
} from "../store/lesson-store.js";
import { type Effect, effectOf } from "./effect.js";
import { type Entry, editMemory, MemoryIndex } from "./item-index.js";
import type { ImportReport } from "./lessons/importing.js";
import { type MemoryLine, readLines, toJsonLines } from "./lines.js";

/** What people can do with lessons and with examples alike. */
export interface MemoryBook<Item extends MemoryItem> {
  /** By scope, oldest first. */
  list(): Promise<(Item & { effect: Effect })[]>;
  /** This and the other methods that take an id throw a usage error if there is no such item. */
  get(id: string): Promise<Item & { effect: Effect }>;
  update(id: string, change: Partial<Pick<MemoryItem, "status" | "pinned">>): Promise<Item>;
  remove(id: string): Promise<Item>;
  /** Removes every item that `list` gives, and says how many. */
  clear(): Promise<number>;
  /** JSON Lines. */
  export(options?: { counts?: boolean }): Promise<string>;
  /** All or nothing. `replace` also removes the items that the text lacks, in its scopes. */
  import(
    text: string,
    options?: { replace?: boolean; defaultScope?: string },
  ): Promise<ImportReport>;
}

interface BookKind<Item extends MemoryItem, Line> {
  noun: "lesson" | "example";
  table: MemoryTable<Item>;
  /** The edit that brings one scope into line with a file. It adds to `report`. */
  planImport(
    index: MemoryIndex<Item>,
    lines: readonly Line[],
    replace: boolean,
    report: ImportReport,
  ): Required<MemoryEdit<Item>>;
}

export function memoryBook<
  Item extends StoredLesson | StoredExample,
  Line extends Partial<MemoryItem>,
>({ noun, table, planImport }: BookKind<Item, Line>, whose: Partial<Owner>): MemoryBook<Item> {
  checkFields(whose, { scope: RUN_ID, program: RUN_ID }, "", "filter");
  const { scope, program } = whose;
  const indexFor = (owner: Owner): MemoryIndex<Item> => MemoryIndex.of(table, owner);
  const indexes = async (): Promise<MemoryIndex<Item>[]> =>
    (await table.owners())
      .filter((each) => (scope ?? each.scope) === each.scope)
      .filter((each) => (program ?? each.program) === each.program)
      .map(indexFor);

  const only = <T extends { item: Item }>(entries: T[], id: string): T => {
    const [found, ...others] = entries.filter(({ item }) => item.id === id);
    if (!found)
      throw usageError(
        `There is no ${noun} ${id}${scope ? ` in the scope ${scope}` : ""}. See \`reflexion ${noun}s list\`.`,
      );
    if (others.length > 0)
      throw usageError(`Several scopes have the ${noun} ${id}. Name one with --scope.`);
    return found;
  };
  const edit = async <T>(plan: (entries: Entry<Item>[]) => [MemoryEdit<Item>, T]): Promise<T> => {
    const open = await indexes();
    return editMemory(open, () => plan(open.flatMap((index) => index.all)));
  };
  const list: MemoryBook<Item>["list"] = async () => {
    const reports = (await indexes()).map(async (index) => {
      await index.refresh();
      const experiments = await table.experiments(index.all.map(({ row }) => row));
      return index.all
        .map(({ row, item }) => ({ ...item, effect: effectOf(experiments.get(row)) }))
        .sort((a, b) => a.createdAt - b.createdAt);
    });
    return (await Promise.all(reports)).flat();
  };

  return {
    list,
    async get(id) {
      const reports = (await list()).map((item) => ({ item }));
      return only(reports, id).item;
    },

    update: (id, change) =>
      edit((entries) => {
        const { row, item } = only(entries, id);
        const { status = item.status, pinned = item.pinned } = change;
        const changed = { ...item, status, pinned };
        return [{ update: [{ ...changed, row }] }, changed];
      }),

    remove: (id) =>
      edit((entries) => {
        const { row, item } = only(entries, id);
        return [{ remove: [row] }, item];
      }),

    clear: () => edit((entries) => [{ remove: entries.map(({ row }) => row) }, entries.length]),

    export: async ({ counts = false } = {}) => toJsonLines(await list(), counts),

    async import(text, { replace = false, defaultScope = scope ?? DEFAULT_SCOPE } = {}) {
      const byIndex = new Map<MemoryIndex<Item>, Line[]>();
      const sample = noun === "lesson" ? '{"text": "…"}' : '{"task": "…", "output": "…"}';
      const all = readLines(
        text,
        `Nothing was imported. Each line must be one object, such as ${sample}.`,
        noun,
      )
        .filter(({ kind }) => kind !== "settings")
        // A store has no instructions, and a pinned lesson does the same.
        .map(
          (line): MemoryLine =>
            line.kind === "instruction" ? { ...line, kind: "lesson", pinned: true } : line,
        );
      const own = all.filter(({ kind }) => kind === noun) as unknown as Line[];
      if (own.length === 0 && all[0])
        throw usageError(
          `The file has no ${noun}s. Import it with \`reflexion ${all[0].kind}s import\`.`,
        );
      for (const line of own) {
        const target = {
          scope: scope ?? line.scope ?? defaultScope,
          program: program ?? line.program,
        };
        const lines = byIndex.get(indexFor(target)) ?? [];
        // A copy for another owner is another item, with an id of its own.
        const isOwn = isSameOwner({ scope: target.scope, ...line }, target);
        lines.push(isOwn ? line : { ...line, id: undefined });
        byIndex.set(indexFor(target), lines);
      }
      return editMemory([...byIndex.keys()], () => {
        const report: ImportReport = { added: 0, updated: 0, unchanged: 0, absent: 0 };
        if (all.length > own.length) report.others = all.length - own.length;
        const edits = Array.from(byIndex, ([index, lines]) =>
          planImport(index, lines, replace, report),
        );
        const remove = edits.flatMap((each) => each.remove);
        const update = edits.flatMap((each) => each.update);
        const insert = edits.flatMap((each) => each.insert);
        return [{ remove, update, insert }, report];
      });
    },
  };
}
