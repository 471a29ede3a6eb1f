import { PRESETS, type Preset } from "../../coding-agents/presets.js";
import { type OptionTable, under } from "../../core/options.js";
import type { Critic } from "../../core/roles.js";
import { FLAG, oneOf, oneOrMore, POSITIVE, WORDS } from "../../core/rules.js";
import { PATCH_OPTIONS, type PatchOptions } from "../../gate/options.js";
import type { Patch } from "../../repo/workspace.js";
import { RUBRIC_OPTION, RUN_OPTIONS, type RunOptions, SOLVE_OPTIONS } from "../../run/options.js";

export interface FixOptions extends RunOptions, PatchOptions {
  /** Runs once, on the patch that passed all else. The actor never sees its output. */
  holdout?: string;
  /** A command that edits the tree that it runs in. By default `model` edits it. */
  agent?: string;
  /** A coding agent that is installed, to run as the `agent` with the flags that it needs. */
  preset?: Preset;
  /** For one run of the agent. Default 1,800. */
  agentTimeoutSeconds?: number;
  /** A command that installs what a tree needs, such as the packages that a patch adds. */
  setup?: string;
  /** Globs, from the repository's root, that a patch may not touch. */
  protect?: string | readonly string[];
  rubric?: string | readonly string[];
  critic?: Critic<string, Patch>;
  /** Applies nothing. */
  dryRun?: boolean;
}

export const FIX_OPTIONS = {
  ...under("Patch", {
    ...PATCH_OPTIONS,
    holdout: {
      rule: WORDS,
      flag: "--holdout CMD",
      help: "a last check, whose output the actor never sees",
      identity: ["critic"],
    },
    agent: {
      rule: WORDS,
      flag: "--agent CMD",
      help: "a command that edits the tree; its prompt is on stdin (default: --model edits)",
      identity: ["critic"],
    },
    preset: {
      rule: oneOf(Object.keys(PRESETS)),
      flag: "--preset AGENT",
      help: `edit with a coding agent: ${Object.keys(PRESETS).join(", ")}`,
      identity: ["critic"],
    },
    agentTimeoutSeconds: {
      rule: POSITIVE,
      default: 1800,
      flag: "--agent-timeout SECONDS",
      help: "for one run of the agent",
    },
    setup: {
      rule: WORDS,
      flag: "--setup CMD",
      help: "a command that installs what a patch adds, before the checks",
      identity: ["critic"],
    },
    protect: {
      rule: oneOrMore(WORDS),
      flag: "--protect GLOB...",
      help: "files that a patch may not touch, besides tests and their configuration",
      identity: ["critic"],
    },
    dryRun: { rule: FLAG, flag: "--dry-run", help: "print the patch, and apply nothing" },
  }),
  rubric: { ...RUBRIC_OPTION, rule: oneOrMore(WORDS) },
  critic: SOLVE_OPTIONS.critic,
  ...RUN_OPTIONS,
} satisfies OptionTable<FixOptions>;
