// The commands that lessons and examples have in common.

import { usageError } from "../core/errors.js";
import { DEFAULT_SCOPE, type Owner } from "../core/scope.js";
import { plural } from "../core/text.js";
import type { Estimate } from "../measure/statistics.js";
import type { MemoryBook } from "../memory/book.js";
import { type Arm, type Effect, effectOf, MIN_RUNS } from "../memory/effect.js";
import { itemsIn } from "../memory/file.js";
import { removeItems, runsQuoting } from "../memory/removal.js";
import { formatDate, formatShare } from "../present/words.js";
import type { MemoryItem } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { readText } from "../system/files.js";
import { checkWritable, writeWhole } from "../system/out-file.js";
import type { Action } from "./config.js";
import { EXIT } from "./exit.js";
import type { Flags } from "./flags.js";
import { headedTable, oneLine, paletteFor, print, printJson, printStyled, table } from "./print.js";
import { withStore } from "./stores.js";

const MAX_IMPORT_BYTES = 256 * 1024 * 1024;

export type MemoryActions = Record<
  "list" | "show" | "add" | "pin" | "unpin" | "retire" | "remove" | "clear" | "export" | "import",
  Action
>;

interface MemoryKind<Item extends MemoryItem> {
  noun: "lesson" | "example";
  open(store: Store, options: Partial<Owner>): MemoryBook<Item>;
  /** What an empty list says. */
  none: string;
  /** For `export --format skill`. */
  toSkill?(items: (Item & { effect: Effect })[]): string;
  /** For a list. */
  summary(item: Item): string;
  /** For `show`: its text, and the rows that only this kind has. */
  details(item: Item): { text: string; rows: string[][] };
}

/** Prints `value` under --json, and otherwise `words`. */
export function report(flags: Flags, value: unknown, words: string): number {
  if (flags.json) printJson(value);
  else print(words);
  return EXIT.passed;
}

const SHOWN_RUNS = 10;

/** Empty if there are none. */
export function quotingRuns(runIds: readonly string[]): string {
  if (runIds.length === 0) return "";
  const more = runIds.length > SHOWN_RUNS ? ", and more that --json lists" : "";
  return `Other runs were shown what was removed, and their prompts still quote it: ${runIds.slice(0, SHOWN_RUNS).join(", ")}${more}. \`reflexion runs remove ID\` removes one.`;
}

/** `file` is set for an item of the memory file, of which no record is kept. */
type Listed<Item> = Item & { effect: Effect; file?: string };

export const ownerIn = ({ scope, program }: Flags): Partial<Owner> => ({ scope, program });

const statusOf = ({ status, pinned, effect, file }: Listed<MemoryItem>): string =>
  [file ? "in file" : status, pinned && "pinned", effect.finding === "harms" && "HARMS"]
    .filter(Boolean)
    .join(", ");

function describeArm({ runs, passes, rate }: Arm): string {
  const [value, low, high] = [rate.value, rate.low, rate.high].map(formatShare);
  return `${passes} of ${plural(runs, "first trial")} passed: ${value} (95% interval ${low} to ${high})`;
}

function describeEffect({ finding, difference }: Effect): string {
  if (!difference) {
    return `The data is too thin: ${MIN_RUNS} runs with it and ${MIN_RUNS} without are needed. They gather in runs with --withhold 0.2.`;
  }
  const points = (end: keyof Estimate): string =>
    `${difference[end] > 0 ? "+" : ""}${Math.round(difference[end] * 100)}`;
  const size = `${points("value")} points (95% interval ${points("low")} to ${points("high")})`;
  if (finding === "harms") return `It harms: ${size}`;
  return `${finding === "helps" ? "It helps" : "Unclear so far"}: ${size}`;
}

export function memoryActions<Item extends MemoryItem>({
  noun,
  open,
  none,
  toSkill,
  summary,
  details,
}: MemoryKind<Item>): Omit<MemoryActions, "add"> {
  const withBook = <T>(
    flags: Flags,
    work: (book: MemoryBook<Item>) => Promise<T>,
    create = false,
  ): Promise<T> => withStore(flags, (store) => work(open(store, ownerIn(flags))), create);
  const inFile = async (flags: Flags): Promise<Listed<Item>[]> => {
    const { memory: file = "none" } = flags;
    const items = file === "none" ? [] : await itemsIn(file, ownerIn(flags));
    const own = items.filter((item) => "text" in item === (noun === "lesson")) as unknown as Item[];
    return own.map((item) => ({ ...item, effect: effectOf(undefined), file }));
  };
  /** The store's item, or else the file's. */
  const find = (flags: Flags, id: string): Promise<Listed<Item>> =>
    withBook(flags, (book) => book.get(id)).catch(
      async (error: unknown) =>
        (await inFile(flags)).find((item) => item.id === id) ?? Promise.reject(error),
    );
  const ofStored =
    (action: Action): Action =>
    async (input) => {
      const { id, file } = await find(input.flags, input.args[0] ?? "");
      if (file) throw usageError(`The ${noun} ${id} is in ${file}. Edit or delete its line there.`);
      return action(input);
    };
  const changing = (
    done: string,
    change: (book: MemoryBook<Item>, id: string) => Promise<Item>,
  ): Action =>
    ofStored(async ({ args: [id = ""], flags }) =>
      report(flags, await withBook(flags, (book) => change(book, id)), `${done} ${noun} ${id}.`),
    );

  return {
    async list({ flags }) {
      const items: Listed<Item>[] = [
        ...(await withBook(flags, (book) => book.list())),
        ...(await inFile(flags)),
      ];
      if (flags.json || items.length === 0) return report(flags, items, none);
      const paint = paletteFor(process.stdout);
      const width = process.stdout.isTTY
        ? Math.max(30, process.stdout.columns - 56)
        : Number.POSITIVE_INFINITY;
      const rows = items.map((item) => [
        item.id,
        item.program ? `${item.scope} · ${item.program}` : item.scope,
        statusOf(item),
        item.file ? "" : `${item.passes}/${item.uses}`,
        oneLine(summary(item), width),
      ]);
      const style = (cell: string, _row: number, column: number): string =>
        column === 2 && cell.includes("HARMS") ? paint.red(cell) : cell;
      printStyled(
        headedTable([["ID", "SCOPE", "STATUS", "PASSED", noun.toUpperCase()], ...rows], style),
      );
      return EXIT.passed;
    },

    async show({ args: [id = ""], flags }) {
      const item = await find(flags, id);
      const { runId, source, uses, passes, failures, effect } = item;
      const origin = [source === "human" && "a person", runId && `run ${runId}`]
        .filter(Boolean)
        .join(", after ");
      const { text, rows: own } = details(item);
      const rows = [
        ["Status", statusOf(item)],
        ["Scope", item.scope],
        ["Program", item.program ?? ""],
        ...own,
      ];
      const record = [
        ["From", `${origin || "a run"}, ${formatDate(item.createdAt)}`],
        ["Shown", `${plural(uses, "time")}: ${passes} passed, ${failures} failed`],
        ["With it", effect.shown.runs ? describeArm(effect.shown) : ""],
        ["Without it", effect.withheld.runs ? describeArm(effect.withheld) : ""],
        ["Effect", describeEffect(effect)],
      ];
      return report(
        flags,
        item,
        [
          text,
          "",
          ...table(
            [...rows, ...(item.file ? [["From", item.file]] : record)].filter(([, value]) => value),
          ),
        ].join("\n"),
      );
    },

    remove: ofStored(({ args: [id = ""], flags }) =>
      withStore(flags, async (store) => {
        const item = await open(store, ownerIn(flags)).remove(id);
        const quotedBy = await runsQuoting(store, [item]);
        const { file } = (await inFile(flags)).find((each) => each.id === id) ?? {};
        const copy = file
          ? `${file} has it too, so it is still shown: delete its line there. `
          : "";
        return report(
          flags,
          { ...item, quotedBy, ...(file && { stillIn: file }) },
          `Removed ${noun} ${id}. ${copy}${quotingRuns(quotedBy)}`.trim(),
        );
      }),
    ),
    retire: changing("Retired", (book, id) =>
      book.update(id, { status: "retired", pinned: false }),
    ),
    pin: changing("Pinned", (book, id) => book.update(id, { status: "active", pinned: true })),
    unpin: changing("Unpinned", (book, id) => book.update(id, { pinned: false })),

    clear: ({ flags }) =>
      withStore(flags, async (store) => {
        const scope = flags.all ? undefined : (flags.scope ?? DEFAULT_SCOPE);
        const items = await open(store, { ...ownerIn(flags), scope }).list();
        const quotedBy = await removeItems(store, items);
        const where = scope ? `the scope ${scope}. For every scope, add --all` : "every scope";
        const words = `Removed ${plural(items.length, noun)} from ${where}. ${quotingRuns(quotedBy)}`;
        return report(
          flags,
          { removed: items.length, ...(quotedBy.length > 0 && { quotedBy }) },
          words.trim(),
        );
      }),

    // `out` in the config is where `run` writes, so only the flag counts here.
    async export({ flags, typed: { out } }) {
      if (out) checkWritable(out);
      const text = await withBook(flags, async (book) =>
        toSkill && flags.format === "skill"
          ? toSkill(await book.list())
          : book.export({ counts: flags.counts }),
      );
      if (out) await writeWhole(out, text);
      else process.stdout.write(text);
      return EXIT.passed;
    },

    // A scope in the config must not pull every scope of a file into one, so only the flag does that.
    async import({ args: [path = ""], flags, typed }) {
      const text = await readText(path, MAX_IMPORT_BYTES);
      const options = { replace: flags.replace, defaultScope: flags.scope };
      const counts = await withBook(
        { ...flags, scope: typed.scope },
        (book) => book.import(text, options),
        true,
      );
      const { added, updated, unchanged, absent, others } = counts;
      const kept = absent
        ? `. Kept ${plural(absent, noun)} that the file lacks; --replace removes such.`
        : ".";
      const other = noun === "lesson" ? "example" : "lesson";
      const left = others
        ? ` For the file's ${plural(others, other)}: reflexion ${other}s import`
        : "";
      const rest = flags.replace ? `, ${absent} removed.` : kept;
      return report(
        flags,
        counts,
        `${added} added, ${updated} updated, ${unchanged} unchanged${rest}${left}`,
      );
    },
  };
}
