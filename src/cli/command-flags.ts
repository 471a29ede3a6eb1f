import type { Flags } from "./flags.js";

const COMMANDS = ["check", "agreeBy", "agent", "holdout", "setup"];

/** The flags, with `change` made to each shell command among them: `withoutSecrets`, or `withSecrets` to undo that. */
export function changingCommands(flags: Flags, change: (command: string) => string): Flags {
  const entries = Object.entries(flags).map(([name, value]) => {
    if (!COMMANDS.includes(name) || value === undefined) return [name, value];
    return [
      name,
      Array.isArray(value) ? value.map((line) => change(`${line}`)) : change(`${value}`),
    ];
  });
  return Object.fromEntries(entries);
}
