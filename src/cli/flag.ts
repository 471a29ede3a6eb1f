import { isRecord } from "../core/codec.js";
import type { Option, OptionTable } from "../core/options.js";
import { checked, type Rule, WORDS } from "../core/rules.js";

/** An option's row as the command uses it. */
export interface Flag extends Option {
  flag: string;
  /** In camelCase: its name in the config file and in a stored run. */
  name: string;
  /** The name of its option, which may be another. */
  option: string;
  /** The placeholder in the help. A switch has none. */
  value?: string;
  repeatable: boolean;
  /** A switch that is on unless `--no-…` is given. */
  negated: boolean;
}

const NUMBERS = ["N", "SECONDS", "SHARE", "USD"] as const;
const SWITCH: Rule = ["true or false", (raw) => /^(true|false|1|0)$/i.test(`${raw}`)];

function toFlag(option: string, row: Option, flag: string): Flag {
  const [, no, words = "", value, dots] = /^--(no-)?(\S+)(?: (.+?)(\.{3})?)?$/.exec(flag) ?? [];
  const name = words.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  return { ...row, flag, name, option, value, repeatable: Boolean(dots), negated: Boolean(no) };
}

/** The flags of these tables. Of two with one name, the first is kept. */
export function flagsIn(...tables: OptionTable[]): Flag[] {
  const all = tables
    .flatMap(Object.entries<Option>)
    .flatMap(([option, row]) => [
      ...(row.flag ? [toFlag(option, row, row.flag)] : []),
      ...(row.fields ? flagsIn(row.fields) : []),
    ]);
  const names = new Set<string>();
  return all.filter(({ name }) => !names.has(name) && names.add(name));
}

/** Reads what a flag, a variable or the config file gave. `source` names which, for a message. */
export function parseFlag(flag: Flag, raw: unknown, source: string): unknown {
  const { parse, value, rule, repeatable, input } = flag;
  const one = (item: unknown): unknown => {
    if (parse) return parse(item, source);
    if (input === "schema" && isRecord(item)) return item;
    if (!value) return /^(true|1)$/i.test(checked(item, SWITCH, source));
    if (NUMBERS.includes(value as never))
      return checked(
        typeof item === "string" && item.trim() ? Number(item) : item,
        rule,
        source,
        item,
      );
    // The rule of a list, or of a file's content, is the library's to check.
    return checked(repeatable || input ? item : checked(item, rule, source), WORDS, source);
  };
  return repeatable ? [raw].flat().map(one) : one(raw);
}

/** The library's options for a table's flags. `inputs` has the content of the files that they name. */
export function optionsFrom<Options = object>(
  table: OptionTable,
  flags: object,
  inputs: object = {},
): Options {
  const entries = Object.entries(table).flatMap(([option, row]) => {
    const { flag, input, fields, fromFlag } = row;
    if (!flag && !fields) return [];
    const given = input
      ? Reflect.get(inputs, option)
      : flag && Reflect.get(flags, toFlag(option, row, flag).name);
    if (fields && given !== false) return [[option, optionsFrom(fields, flags, inputs)]];
    return [[option, fromFlag ? fromFlag(given as never) : given]];
  });
  return Object.fromEntries(entries);
}

export function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

// The same reading of a row's `flag` for the compiler, so that `flags.maxTrials` is a number.

type RowsIn<Table> = {
  [Name in keyof Table]:
    | Table[Name]
    | (Table[Name] extends { fields: infer Inner } ? RowsIn<Inner> : never);
}[keyof Table];
type Camel<Words> = Words extends `${infer A}-${infer B}`
  ? `${A}${Capitalize<Camel<B>>}`
  : Words & string;
type NameOf<Row> = Row extends { flag: `--${infer Rest}` }
  ? Camel<
      Rest extends `no-${infer Name}` ? Name : Rest extends `${infer Name} ${string}` ? Name : Rest
    >
  : never;
type ItemOf<Row> = Row extends { parse(...given: never): infer Parsed }
  ? Parsed
  : Row extends { flag: `${string} ${infer Value}` }
    ? Value extends (typeof NUMBERS)[number]
      ? number
      : string
    : boolean;

export type FlagValues<Table> = {
  [Row in RowsIn<Table> as NameOf<Row>]?: Row extends { flag: `${string}...` }
    ? ItemOf<Row>[]
    : ItemOf<Row>;
};
