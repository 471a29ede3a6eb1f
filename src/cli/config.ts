import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { MEMORY_FILE } from "../memory/options.js";
import { repositoryRoot } from "../store/location.js";
import { readJson } from "../system/files.js";
import { type Flag, kebab, parseFlag } from "./flag.js";
import { FLAGS, type Flags } from "./flags.js";

export const CONFIG_FILE = "reflexion.config.json";

/** They widen what a command deletes, or judge one run, so they are never a standing setting. */
const FLAG_ONLY = [
  "all",
  "replace",
  "remove",
  "cancel",
  "batch",
  "olderThan",
  "withLessons",
  "accept",
  "reject",
  "correct",
  "trial",
  "call",
  "list",
  "from",
];

/** What a command was given. */
export interface CommandInput {
  args: string[];
  /** From flags, else the program's entry, else variables, else the rest of the config file. */
  flags: Flags;
  /** From flags alone. */
  typed: Flags;
  /** The flags that the command has. */
  accepted: readonly Flag[];
}

/** Does a command's work and gives its exit status. */
export type Action = (call: CommandInput) => Promise<number>;

type Settings = Record<string, unknown>;

/** A program's entry has the names that `program()` has. */
const PROGRAM_NAMES: Settings = {
  instruction: "instructions",
  input: "inputSchema",
  output: "schema",
};

function settingsIn(given: unknown, where: string, names: Settings = {}): Settings {
  if (!isRecord(given))
    throw usageError(`${where} must hold one object, such as { "maxTrials": 5 }.`);
  const entries = Object.entries(given).filter(([key, raw]) => key !== "$schema" && raw !== null);
  return Object.fromEntries(
    entries.map(([key, raw]) => {
      const source = `"${key}" in ${where}`;
      const isOpposite = key === "noLessons";
      const flag = FLAGS.get(isOpposite ? "lessons" : `${names[key] ?? key}`);
      const value = flag && parseFlag(flag, raw, source);
      if (flag) return [flag.name, isOpposite ? !value : value];
      const bare = key.toLowerCase().replace(/[^a-z]/g, "");
      const meant = [...FLAGS.keys(), "programs"].find((name) =>
        name.toLowerCase().startsWith(bare.slice(0, -1) || "-"),
      );
      const remedy = meant ? `Did you mean "${meant}"?` : "Settings are the flags in camelCase.";
      throw usageError(`${source} is not a setting. ${remedy}`);
    }),
  );
}

/** The whole file is checked, also the settings that this command does not use. */
export async function readConfig(): Promise<{ config: Settings; programs: Map<string, Settings> }> {
  const given = existsSync(CONFIG_FILE) ? await readJson(CONFIG_FILE) : {};
  const config = settingsIn(isRecord(given) ? { ...given, programs: null } : given, CONFIG_FILE);
  const programs = (given as Settings).programs ?? {};
  if (!isRecord(programs))
    throw usageError(
      `"programs" in ${CONFIG_FILE} must give each by its name, such as { "triage": { "instruction": "…" } }.`,
    );
  const entries = Object.entries(programs).map(
    ([name, entry]) =>
      [name, settingsIn(entry, `the program ${name} of ${CONFIG_FILE}`, PROGRAM_NAMES)] as const,
  );
  return { config, programs: new Map(entries) };
}

function fromEnvironment(flag: Flag): unknown {
  const variable = `REFLEXION_${kebab(flag.name).replaceAll("-", "_").toUpperCase()}`;
  const opposite = variable.replace("_", "_NO_");
  const { [variable]: raw, [opposite]: rawOpposite } = process.env;
  if (flag.negated && rawOpposite) return !parseFlag(flag, rawOpposite, opposite);
  return raw ? parseFlag(flag, raw, variable) : undefined;
}

export async function toCommandInput(
  args: string[],
  accepted: readonly Flag[],
  given: Record<string, unknown>,
): Promise<CommandInput> {
  const { config, programs } = await readConfig();
  const typed: Settings = {};
  const flags: Settings = {};
  for (const flag of accepted)
    if (flag.name in given)
      typed[flag.name] = parseFlag(flag, given[flag.name], `--${kebab(flag.name)}`);
  const has = (name: string): Flag | undefined => accepted.find((flag) => flag.name === name);
  const naming = has("program");
  const program = naming && (typed.program ?? fromEnvironment(naming) ?? config.program);
  const entry = program ? programs.get(`${program}`) : {};
  // The memory of a library's program can be listed and edited, with no entry.
  if (!entry && has("model"))
    throw usageError(
      `${CONFIG_FILE} has no program ${program}. ${programs.size > 0 ? `It has: ${[...programs.keys()].join(", ")}.` : `Add it, as { "programs": { "${program}": { "instruction": "…" } } }.`}`,
    );
  for (const flag of accepted) {
    const { name } = flag;
    const value =
      typed[name] ??
      (FLAG_ONLY.includes(name)
        ? undefined
        : (entry?.[name] ?? fromEnvironment(flag) ?? config[name]));
    if (value !== undefined) flags[name] = value;
  }
  if (program) flags.program = program;
  // `learn` has a default of its own, as it writes the file.
  if (accepted.some((flag) => flag.name === "memory" && !flag.default)) {
    const found =
      flags.memory ?? [MEMORY_FILE, join(repositoryRoot() ?? "", MEMORY_FILE)].find(existsSync);
    if (found) flags.memory = found;
  }
  if (flags.sandbox === "none" && !typed.sandbox) {
    throw usageError(
      "Code runs with no isolation only if the flag --sandbox none says so. Take it out of the config and the environment.",
    );
  }
  if (typed.json && typed.events) throw usageError("Give --json or --events, not both.");
  if (typed.json) flags.events = false;
  return { args, flags, typed, accepted };
}
