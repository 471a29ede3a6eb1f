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
];

/** What a command was given. */
export interface CommandInput {
  args: string[];
  /** From flags, else variables, else the config file. */
  flags: Flags;
  /** From flags alone. */
  typed: Flags;
  /** The flags that the command has. */
  accepted: readonly Flag[];
}

/** The whole file is checked, also the settings that this command does not use. */
async function readConfig(): Promise<Record<string, unknown>> {
  if (!existsSync(CONFIG_FILE)) return {};
  const config = await readJson(CONFIG_FILE);
  if (!isRecord(config)) {
    throw usageError(`${CONFIG_FILE} must hold one object, such as { "maxTrials": 5 }.`);
  }
  const entries = Object.entries(config).filter(([key, raw]) => key !== "$schema" && raw !== null);
  return Object.fromEntries(
    entries.map(([key, raw]) => {
      const source = `"${key}" in ${CONFIG_FILE}`;
      const flag = FLAGS.get(key === "noLessons" ? "lessons" : key);
      const value = flag && parseFlag(flag, raw, source);
      if (flag) return [flag.name, key === flag.name ? value : !value];
      const bare = key.toLowerCase().replace(/[^a-z]/g, "");
      const meant = [...FLAGS.keys()].find((name) =>
        name.toLowerCase().startsWith(bare.slice(0, -1) || "-"),
      );
      const remedy = meant ? `Did you mean "${meant}"?` : "Settings are the flags in camelCase.";
      throw usageError(`${source} is not a setting. ${remedy}`);
    }),
  );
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
  const config = await readConfig();
  const typed: Record<string, unknown> = {};
  const flags: Record<string, unknown> = {};
  for (const flag of accepted) {
    const { name } = flag;
    if (name in given) typed[name] = parseFlag(flag, given[name], `--${kebab(name)}`);
    const value =
      typed[name] ??
      (FLAG_ONLY.includes(name) ? undefined : (fromEnvironment(flag) ?? config[name]));
    if (value !== undefined) flags[name] = value;
  }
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
