import { REACT_OPTIONS } from "../agents/options.js";
import { BENCH_OPTIONS } from "../bench/options.js";
import { usageError } from "../core/errors.js";
import { under } from "../core/options.js";
import { COUNT, FLAG, oneOf, SHARE, TEXT, WHOLE } from "../core/rules.js";
import { SEARCH_OPTIONS } from "../documents/options.js";
import { EVAL_OPTIONS } from "../eval/options.js";
import * as JOBS from "../jobs/registry.js";
import type { RESEARCH_OPTIONS } from "../jobs/research/options.js";
import { LEARN_OPTIONS } from "../learn/options.js";
import { LESSON_OPTIONS } from "../memory/options.js";
import type { AnyJob } from "../run/job.js";
import { RUBRIC_OPTION, SETTING_OPTIONS, type SOLVE_OPTIONS } from "../run/options.js";
import { ENCODING_OPTIONS } from "../system/encoding.js";
import { BATCH_OPTIONS } from "../tasks/options.js";
import { type Flag, type FlagValues, flagsIn } from "./flag.js";

export const ECONOMICS_FLAGS = under("Economics", {
  value: BENCH_OPTIONS.value,
  roundCost: BENCH_OPTIONS.roundCost,
  roundTokens: {
    rule: ['tokens in and out, such as "2700,900"', (raw) => /^\d+, ?\d+$/.test(`${raw}`)],
    flag: "--round-tokens IN,OUT",
    help: "the tokens of one round",
  },
  start: {
    rule: SHARE,
    flag: "--start SHARE",
    help: "the quality after the first round, 0 to 1",
  },
  closes: {
    rule: SHARE,
    flag: "--closes SHARE",
    help: "the share of the remaining gap that a round closes",
  },
});

/** Flags that are no option of the library: the command itself acts on them. */
export const COMMAND_FLAGS = {
  ...under("Judging", {
    check: {
      rule: TEXT,
      flag: "--check CMD...",
      help: "a shell command that must exit 0; the output is on its stdin",
      identity: ["batch"],
      portable: true,
    },
    rubric: RUBRIC_OPTION,
    agree: {
      rule: COUNT,
      flag: "--agree N",
      help: "sample until one answer leads by N votes, up to --max-trials",
      identity: ["batch"],
      portable: true,
    },
    agreeBy: {
      rule: TEXT,
      flag: "--agree-by CMD",
      help: "with --agree, compare outputs by what this command prints for them",
      identity: ["batch"],
      portable: true,
    },
    human: {
      rule: FLAG,
      flag: "--human",
      help: "ask you at the terminal, after the other critics",
    },
    approval: {
      rule: FLAG,
      flag: "--approval",
      help: "stop after the other critics, and wait for `reflexion review`",
      identity: ["batch"],
      portable: true,
    },
  }),
  ...under("Tools", {
    mcpConfig: {
      rule: TEXT,
      flag: "--mcp-config FILE",
      help: "let the actor call the tools of this mcpServers file",
    },
  }),
  ...under("Parallel", {
    queue: {
      rule: FLAG,
      flag: "--queue",
      help: "hand the tasks to workers, through the Postgres store, and wait for them",
    },
    cancel: { rule: FLAG, flag: "--cancel", help: "end the queued tasks that no worker has taken" },
    lease: {
      rule: COUNT,
      default: 15,
      flag: "--lease SECONDS",
      help: "how long a silent worker keeps a task",
    },
  }),
  ...ECONOMICS_FLAGS,
  ...under("Decision", {
    accept: { rule: FLAG, flag: "--accept", help: "the output is right" },
    reject: {
      rule: TEXT,
      flag: "--reject WHY",
      help: "the output is wrong; your reason is the feedback, or a lesson",
    },
    trial: {
      rule: COUNT,
      flag: "--trial N",
      help: "the trial that you saw; if another draft has taken its place, nothing is done",
    },
    call: { rule: TEXT, flag: "--call KEY", help: "the tool's call that you saw, likewise" },
    correct: { rule: TEXT, flag: "--correct TEXT", help: "the right output: text, @file or -" },
  }),
  ...under("Many runs", {
    list: {
      rule: FLAG,
      flag: "--list",
      help: "list what waits, the most useful first; with --out, as a sheet to fill in",
    },
    from: {
      rule: TEXT,
      flag: "--from FILE",
      help: "take the decisions of rows with a runId, and an answer, accept or reject",
    },
  }),
  ...under("Editing", {
    pattern: { rule: TEXT, flag: "--pattern TEXT", help: "the error that the lesson answers" },
    all: { rule: FLAG, flag: "--all", help: "in every scope" },
    batch: { rule: TEXT, flag: "--batch ID", help: "every run of this batch or bench" },
    olderThan: {
      rule: ["a number of days from 0", (days) => typeof days === "number" && days >= 0],
      flag: "--older-than DAYS",
      parse: (raw: unknown, source: string): number => {
        const [, days] = /^(\d+(?:\.\d+)?)d?$/.exec(`${raw}`) ?? [];
        if (days === undefined) throw usageError(`${source} must be a number of days, such as 30.`);
        return Number(days);
      },
      help: "every run that started more than this many days ago",
    },
    withLessons: {
      rule: FLAG,
      flag: "--with-lessons",
      help: "also the lessons and examples that they taught",
    },
    remove: { rule: FLAG, flag: "--remove", help: "take the hooks out again" },
    replace: {
      rule: FLAG,
      flag: "--replace",
      help: "also remove those that the file lacks, in its scopes",
    },
  }),
  ...under("Output", {
    out: {
      rule: TEXT,
      flag: "--out FILE",
      help: "write the output here; from a run, only if it passed",
    },
    report: {
      rule: TEXT,
      flag: "--report FILE...",
      help: "write the report as .md, .json, .csv or .html",
    },
    json: { rule: FLAG, flag: "--json", help: "print one JSON value" },
    events: { rule: FLAG, flag: "--events", help: "print one JSON event a line" },
    quiet: { rule: FLAG, flag: "--quiet", help: "show no progress" },
    limit: { rule: COUNT, flag: "--limit N", help: "at most this many" },
    port: {
      rule: ["a port from 0 to 65535", (n) => WHOLE[1](n) && Number(n) < 65536],
      flag: "--port N",
      help: "the port on 127.0.0.1 (default: 4747, or a free one)",
    },
    format: {
      rule: oneOf(["jsonl", "skill"]),
      flag: "--format FORMAT",
      help: "jsonl (the default), or skill: the active lessons as a SKILL.md for coding agents",
    },
    counts: { rule: FLAG, flag: "--counts", help: "include uses, passes and failures" },
    prompts: { rule: FLAG, flag: "--prompts", help: "also show each prompt and reply" },
  }),
};

/** The flags that the command's own code reads by name. Any other reaches the library through its row. */
export type Flags = FlagValues<typeof COMMAND_FLAGS> &
  FlagValues<typeof SOLVE_OPTIONS> &
  FlagValues<typeof BENCH_OPTIONS> &
  FlagValues<typeof RESEARCH_OPTIONS>;
export type FlagName = keyof Flags;

/** Every flag of every command, by its name. */
export const FLAGS: ReadonlyMap<string, Flag> = new Map(
  flagsIn(
    COMMAND_FLAGS,
    { scope: LESSON_OPTIONS.scope, program: SETTING_OPTIONS.program },
    SEARCH_OPTIONS,
    BATCH_OPTIONS,
    REACT_OPTIONS,
    ...Object.values(JOBS).map(({ options }) => options),
    BENCH_OPTIONS,
    LEARN_OPTIONS,
    EVAL_OPTIONS,
    ENCODING_OPTIONS,
  ).map((flag) => [flag.name, flag]),
);

export function flagsNamed(...names: FlagName[]): Flag[] {
  return names.map((name) => FLAGS.get(name) as Flag);
}

/** The command's own flags, of which a job says which it `takes`. */
export const TAKEN = {
  out: flagsNamed("out"),
  critic: flagsNamed("check", "rubric", "agree", "agreeBy", "human", "approval"),
  tools: flagsNamed("mcpConfig", "maxSteps", "protocol"),
};

export function jobFlags({ options, takes = [] }: AnyJob): Flag[] {
  const taken = takes.flatMap((kind) => TAKEN[kind]).filter(({ option }) => !(option in options));
  return [...taken, ...flagsIn(options)];
}
