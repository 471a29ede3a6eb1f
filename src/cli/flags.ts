import { QA_MODES, type QaMode } from "../bench/qa-modes.js";
import { LANGUAGE_NAMES, type LanguageName } from "../code/language.js";
import { SANDBOX_RULES } from "../code/sandbox-options.js";
import { usageError } from "../core/errors.js";
import type { Price } from "../core/model.js";
import {
  COUNT,
  oneOf,
  POSITIVE,
  RUN_ID,
  type Rule,
  SCORE,
  SHARE,
  TEMPERATURE,
  WHOLE,
} from "../core/rules.js";
import { STRATEGIES, type StrategyName } from "../core/strategies.js";
import { RECALL_MODES } from "../lessons/options.js";
import { THINKING_LEVELS, type Thinking } from "../models/options.js";
import type { SandboxChoice } from "../sandbox/isolation.js";

/** One setting, which a flag, a variable or the config file may give. */
export interface Flag<T> {
  /** The placeholder in the help. A switch has none. */
  value?: string;
  help: string;
  repeatable?: true;
  /** A switch that is on unless `--no-…` is given. */
  negated?: true;
  /** `source` names where the value came from, for the message. */
  parse(raw: unknown, source: string): T;
}

function checked<T>(value: unknown, [expected, holds]: Rule, source: string, raw = value): T {
  if (holds(value)) return value as T;
  throw usageError(`${source} must be ${expected}, not ${JSON.stringify(raw)}.`);
}

const WORDS: Rule = [
  "text that is not empty",
  (raw) => typeof raw === "string" && raw.trim() !== "",
];

function text<T = string>(value: string, help: string, rule: Rule = WORDS): Flag<T> {
  return { value, help, parse: (raw, source) => checked(raw, rule, source) };
}

function number(value: string, help: string, rule: Rule): Flag<number> {
  const read = (raw: unknown): unknown =>
    typeof raw === "string" && raw.trim() ? Number(raw) : raw;
  return { value, help, parse: (raw, source) => checked(read(raw), rule, source, raw) };
}

function toggle(help: string, negated?: true): Flag<boolean> {
  const rule: Rule = ["true or false", (raw) => /^(true|false|1|0)$/i.test(`${raw}`)];
  return { help, negated, parse: (raw, source) => /^(true|1)$/i.test(checked(raw, rule, source)) };
}

function list<T>(flag: Flag<T>): Flag<T[]> {
  return {
    ...flag,
    repeatable: true,
    parse: (raw, source) => [raw].flat().map((item) => flag.parse(item, source)),
  };
}

const price: Flag<[model: string, price: Price]> = {
  value: "IN,OUT",
  help: "dollars per million tokens; MODEL=IN,OUT for one model",
  parse(raw, source) {
    const form = /^(?:(.+)=)?\s*\$?(\d*\.?\d+)\s*,\s*\$?(\d*\.?\d+)\s*$/;
    const rule: Rule = [
      'dollars per million tokens in and out, such as "3,15"',
      (v) => form.test(`${v}`),
    ];
    const [, model = "*", input, output] = form.exec(checked(raw, rule, source)) ?? [];
    return [model, { input: Number(input), output: Number(output) }];
  },
};

const filter: Flag<[key: string, value: string]> = {
  value: "KEY=VALUE",
  help: "only documents with this metadata, such as company=apple or year=2023",
  parse(raw, source) {
    const pair = checked<string>(raw, ["KEY=VALUE", (each) => /^\w+=./.test(`${each}`)], source);
    return [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)];
  },
};

const baseUrl: Flag<string> = {
  value: "URL",
  help: "the server of compat: models, or else of --model",
  parse(raw, source) {
    // It is stored with the run, and keys never are.
    if (/^[^/]*\/\/[^/]*@|[?&](api[-_]?key|key|token)=/i.test(`${raw}`)) {
      throw usageError(`${source} holds a credential. Put the key in COMPAT_API_KEY instead.`);
    }
    return checked(raw, WORDS, source);
  },
};

const STRATEGY_NAMES = Object.keys(STRATEGIES);

/** By their names in the config file, under the headings of the help. */
export const FLAG_GROUPS = {
  Code: {
    lang: text<LanguageName>(
      "NAME",
      `${LANGUAGE_NAMES.join(", ")} (default: by the files or the task)`,
      oneOf(LANGUAGE_NAMES),
    ),
    tests: text("FILE", "bare asserts, or a pytest, unittest, node:test or #[test] file"),
    selfTests: number(
      "N",
      "tests that the model writes, as advice (default 5 if nothing else tests)",
      WHOLE,
    ),
  },
  Sandbox: {
    sandbox: text<SandboxChoice>(
      "KIND",
      "auto, bubblewrap, restricted, or none for no isolation",
      SANDBOX_RULES.sandbox,
    ),
    memoryMb: number("N", "the memory that code may use (default 1024)", SANDBOX_RULES.memoryMb),
  },
  Search: {
    docs: list(text("PATH", "a file or folder to index first, and to search")),
    top: number("N", "passages for each search (default 5)", COUNT),
    filter: list(filter),
    infer: toggle("do not narrow by the company, period and form that a query names", true),
    rerank: text("MODEL", "a chat model that reorders what was found"),
  },
  Research: {
    persona: text<"general" | "finance">(
      "NAME",
      "general (the default) or finance",
      oneOf(["general", "finance"]),
    ),
    words: number("N", "the answer's greatest length (default 250)", COUNT),
    evidenceTokens: number("N", "the most that passages take of a prompt (default 8000)", COUNT),
  },
  Patch: {
    agent: text(
      "CMD",
      "a command that edits the tree; its prompt is on stdin (default: --model edits)",
    ),
    holdout: text("CMD", "a last check, whose output the actor never sees"),
    protect: list(
      text("GLOB", "files that a patch may not touch, besides tests and their configuration"),
    ),
    allowTestEdits: toggle("lift the protection of tests and their configuration"),
    maxDiffLines: number("N", "fail a patch that adds and removes more lines", COUNT),
    preserveApi: toggle("fail a patch that removes an export or changes its signature"),
    dryRun: toggle("print the patch, and apply nothing"),
  },
  Tools: {
    mcpConfig: text("FILE", "let the actor call the tools of this mcpServers file"),
    maxSteps: number(
      "N",
      "the cap on an agent's turns in one trial (default 15; in a game, 30)",
      COUNT,
    ),
    protocol: text<"auto" | "native" | "text">(
      "NAME",
      "how tools are called: auto (the default), native or text",
      oneOf(["auto", "native", "text"]),
    ),
  },
  Plan: {
    maxPlanSteps: number("N", "the most steps in a plan (default 6)", COUNT),
    stepTrials: number("N", "the cap on one step's trials (default 2)", COUNT),
    maxReplans: number("N", "how often to plan again after a failed step (default 1)", WHOLE),
  },
  Bench: {
    strategies: {
      value: "A,B",
      help: "those to compare; NAME+lessons learns as it goes (default single,retry,auto)",
      parse: (raw, source) =>
        checked<string>([raw].flat().join(), WORDS, source)
          .split(/[,\s]+/)
          .filter(Boolean),
    } satisfies Flag<string[]> as Flag<string[]>,
    oracle: toggle("let the hidden tests or gold answers decide each retry, as the paper did"),
    qaMode: text<QaMode>(
      "MODE",
      `for HotpotQA: ${QA_MODES.join(", ")} (default context)`,
      oneOf(QA_MODES),
    ),
    python: text("PATH", "the Python that has ALFWorld's engine (default python3)"),
    report: list(text("FILE", "write the report as .md, .json, .csv or .html")),
  },
  Parallel: {
    concurrency: number("N", "how many at once (default 4; for grade, the number of cores)", COUNT),
    queue: toggle("hand the tasks to workers, through the Postgres store, and wait for them"),
    lease: number("SECONDS", "how long a silent worker keeps a task (default 15)", COUNT),
  },
  Economics: {
    value: number("USD", "what one solved task is worth", POSITIVE),
    roundCost: number("USD", "what one round costs (default: from tokens and --price)", POSITIVE),
    roundTokens: text("IN,OUT", "the tokens of one round", [
      'tokens in and out, such as "2700,900"',
      (raw) => /^\d+, ?\d+$/.test(`${raw}`),
    ]),
    start: number("SHARE", "the quality after the first round, 0 to 1", SHARE),
    closes: number("SHARE", "the share of the remaining gap that a round closes", SHARE),
  },
  Judging: {
    check: list(
      text("CMD", "a shell command that must exit 0; under run, the output is on its stdin"),
    ),
    schema: text("FILE", "a JSON Schema that the output must match"),
    rubric: text("TEXT", "criteria for a model critic: text, @file or -"),
    threshold: number("N", "the model critic's passing score, 0 to 10 (default 8)", SCORE),
    human: toggle("ask you at the terminal, after the other critics"),
  },
  Task: {
    instructions: text("TEXT", "the actor's persona: text or @file"),
    context: list(text("FILE", "a document that the actor and the critic see")),
    draft: text("FILE", "existing work, judged as the first trial"),
    stepByStep: toggle("reason before answering; the reasoning stays out of the output"),
    out: text("FILE", "write the output here; from a run, only if it passed"),
  },
  Models: {
    model: text(
      "MODEL",
      "ollama:, openai:, anthropic:, compat: or local:NAME (default: what is available)",
    ),
    criticModel: text("MODEL", "the critic's model (default --model)"),
    reflectorModel: text("MODEL", "the reflector's model (default --model)"),
    escalateTo: text("MODEL", "where the auto strategy moves when a failure comes back"),
    baseUrl,
    contextWindow: number("N", "the model's window, in tokens", COUNT),
    maxOutputTokens: number("N", "the cap on one reply", COUNT),
    temperature: number("N", "the actor's temperature, unless the strategy sets one", TEMPERATURE),
    seed: number("N", "make sampling repeatable, where the provider can", WHOLE),
    thinking: text<Thinking>("LEVEL", THINKING_LEVELS.join(", "), oneOf(THINKING_LEVELS)),
  },
  Loop: {
    strategy: text<StrategyName>(
      "NAME",
      `${STRATEGY_NAMES.join(", ")} (default auto)`,
      oneOf(STRATEGY_NAMES),
    ),
    reflectionWindow: number("N", "how many reflections the actor sees (default 3)", COUNT),
  },
  Limits: {
    maxTrials: number("N", "the cap on trials (default 3)", COUNT),
    budgetTokens: number("N", "stop once all roles have used this many tokens", COUNT),
    budgetUsd: number("N", "stop once they have cost this many dollars", POSITIVE),
    budgetSeconds: number("N", "stop after this many seconds", POSITIVE),
    price: list(price),
    timeout: number("SECONDS", "for one model call or check", POSITIVE),
  },
  Store: {
    store: text(
      "PATH",
      "where runs and lessons are kept, or a postgres:// URL (default .reflexion/)",
    ),
    runId: text("ID", "name the run; the same command with the same id resumes it", RUN_ID),
  },
  Lessons: {
    lessons: toggle("use and keep no lessons, and no track record", true),
    scope: text("NAME", "lessons never cross from one scope to another", RUN_ID),
    recall: text<(typeof RECALL_MODES)[number]>(
      "MODE",
      "relevant (the default) or recent",
      oneOf(RECALL_MODES),
    ),
    embedder: text(
      "MODEL",
      "match by meaning: local, ollama:NAME or none (default: none for lessons, local for documents)",
    ),
    maxLessons: number("N", "the most that a trial is shown (default 3)", COUNT),
    lessonTokens: number("N", "the most tokens that they take (default 400)", COUNT),
    lessonCap: number("N", "the most that a scope keeps (default 500)", COUNT),
    withhold: number("SHARE", "withhold each lesson from this share of runs, to measure it", SHARE),
  },
  Editing: {
    pattern: text("TEXT", "the error that the lesson answers"),
    all: toggle("in every scope"),
    replace: toggle("also remove the lessons that the file lacks, in its scopes"),
  },
  Output: {
    json: toggle("print one JSON value"),
    events: toggle("print one JSON event a line"),
    quiet: toggle("show no progress"),
    limit: number("N", "at most this many", COUNT),
    port: number("N", "the port on 127.0.0.1 (default 4747, or a free one)", [
      "a port from 0 to 65535",
      (n) => WHOLE[1](n) && Number(n) < 65536,
    ]),
    counts: toggle("include uses, passes and failures"),
    prompts: toggle("also show each prompt and reply"),
  },
};

type Groups = typeof FLAG_GROUPS;
type Intersection<U> = (U extends unknown ? (u: U) => void : never) extends (i: infer I) => void
  ? I
  : never;
type Table = Intersection<Groups[keyof Groups]>;

export type FlagName = keyof Table;
export type Flags = { [Name in FlagName]?: Table[Name] extends Flag<infer T> ? T : never };

export const FLAGS: Record<FlagName, Flag<unknown>> = Object.assign(
  {},
  ...Object.values(FLAG_GROUPS),
);

export function namesIn(...groups: (keyof Groups)[]): FlagName[] {
  return groups.flatMap((group) => Object.keys(FLAG_GROUPS[group]) as FlagName[]);
}

export function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
