import { BENCH_OPTIONS, GRADE_OPTIONS } from "../bench/options.js";
import { SEARCH_OPTIONS } from "../documents/options.js";
import { EVAL_OPTIONS } from "../eval/options.js";
import { PATCH_OPTIONS } from "../gate/options.js";
import * as JOBS from "../jobs/registry.js";
import { LEARN_OPTIONS } from "../learn/options.js";
import { LESSON_OPTIONS } from "../memory/options.js";
import type { AnyJob } from "../run/job.js";
import { BUDGET_OPTIONS, SETTING_OPTIONS } from "../run/options.js";
import { BATCH_OPTIONS } from "../tasks/options.js";
import type { Action } from "./config.js";
import { type Flag, flagsIn } from "./flag.js";
import { ECONOMICS_FLAGS, type FlagName, flagsNamed, jobFlags, TAKEN } from "./flags.js";

export interface CommandSpec {
  /** Its name and arguments, as in `runs show <id>`. */
  usage: string;
  summary: string;
  flags: Flag[];
  examples: string[];
  /** Its code is loaded only when it runs, which keeps `--help` quick. */
  load(): Promise<Action>;
}

const without = (flags: Flag[], ...names: FlagName[]): Flag[] =>
  flags.filter(({ name }) => !names.includes(name as FlagName));

const FOR_ROWS = [...TAKEN.tools, ...flagsNamed("check", "rubric", "agree", "agreeBy", "quiet")];
const BATCH_FLAGS = [...flagsIn(BATCH_OPTIONS), ...FOR_ROWS, ...flagsNamed("approval")];
const resultsFlag = {
  ...(TAKEN.out[0] as Flag),
  help: "write each row's result to this .csv file",
};

function jobCommand(job: AnyJob): CommandSpec {
  const { name, argument, summary, examples } = job;
  return {
    usage: job.defaultTask ? `${name} [${argument}]` : `${name} <${argument}>`,
    summary,
    flags: [...jobFlags(job), ...flagsNamed("json", "events", "quiet")],
    examples: examples.map((example) => `${name} ${example}`),
    load: async () => (await import("./commands/job.js")).jobAction(job),
  };
}

const { solveJob, ...otherJobs } = JOBS;

export const GROUP_SUMMARIES: Record<string, string> = {
  runs: "List, read and remove stored runs",
  lessons: "Review, edit and share what runs have learned",
  examples: "Review, edit and share the tasks that are kept with their right outputs",
};

/** The commands that lessons and examples both have, and each one's own `add`. */
function memoryCommands(
  noun: "lesson" | "example",
  add: [string, string, string, FlagName[]],
): CommandSpec[] {
  const [group, one, id] = [`${noun}s`, `${noun === "lesson" ? "a" : "an"} ${noun}`, "8c1f04d2ab"];
  const rows: [usage: string, summary: string, example: string, flags?: FlagName[]][] = [
    ["list", `List ${group}, of every scope unless one is named`, "list --scope billing"],
    ["show <id>", `Show ${one}'s origin, record and measured effect`, `show ${id}`],
    add,
    [
      "pin <id>",
      `${noun === "lesson" ? "Show a lesson to every task" : "Show an example first to like tasks"}, and never evict it`,
      `pin ${id}`,
    ],
    ["unpin <id>", `Treat ${one} as any other again`, `unpin ${id}`],
    ["retire <id>", `Stop showing ${one}, and never learn it again`, `retire ${id}`],
    ["remove <id>", `Delete ${one}`, `remove ${id}`],
    ["clear", `Delete a scope's ${group}`, "clear --scope billing", ["all", "json"]],
    [
      "export",
      `Print ${group} as JSON Lines, for review in git`,
      `export > ${group}.jsonl`,
      noun === "lesson" ? ["counts", "format", "out"] : ["counts", "out"],
    ],
    [
      "import <file>",
      `Add and update ${group} from an export`,
      `import ${group}.jsonl`,
      ["replace", "json"],
    ],
  ];
  return rows.map(([usage, summary, example, flags = ["json"]]) => ({
    usage: `${group} ${usage}`,
    summary,
    flags: flagsNamed(
      ...flags,
      "scope",
      "program",
      "store",
      ...(/^list|<id>/.test(usage) ? (["memory"] as const) : []),
    ),
    examples: [`${group} ${example}`],
    async load() {
      const { actions } = await (noun === "lesson"
        ? import("./commands/lessons.js")
        : import("./commands/examples.js"));
      return actions[usage.split(" ")[0] as keyof typeof actions];
    },
  }));
}

export const COMMANDS: CommandSpec[] = [
  jobCommand(solveJob),
  ...Object.values(otherJobs).map(jobCommand),
  {
    usage: "init <agent>",
    summary: "Have claude, codex, gemini or cursor run your checks before it says that it is done",
    flags: [
      ...flagsIn(PATCH_OPTIONS).filter(({ name }) => ["check", "mustPass", "allow"].includes(name)),
      ...flagsNamed("maxTrials", "remove", "json"),
    ],
    examples: ['init claude --check "npm test"', "init codex --remove"],
    load: async () => (await import("./commands/init.js")).init,
  },
  {
    usage: "hook <agent>",
    summary: "Answer one event of a coding agent, from standard input; init has the agent run this",
    flags: [],
    examples: ["hook claude < event.json"],
    async load() {
      const { hook } = await import("./commands/hook.js");
      return ({ args }) => hook(args);
    },
  },
  {
    usage: "grade <dataset> <samples>",
    summary: "Grade solutions to HumanEval, MBPP, MultiPL-E, HumanEvalPack or LeetcodeHard",
    flags: [...flagsIn(GRADE_OPTIONS), ...flagsNamed("json", "quiet")],
    examples: ["grade HumanEval.jsonl.gz samples.jsonl"],
    load: async () => (await import("./commands/grade.js")).grade,
  },
  {
    usage: "index <paths...>",
    summary: "Index PDF, Office, CSV, HTML, Markdown and text files; again, only what changed",
    flags: flagsNamed("embedder", "scope", "store", "json", "quiet"),
    examples: ["index filings/ notes.md"],
    load: async () => (await import("./commands/documents.js")).index,
  },
  {
    usage: "search <query>",
    summary: "Find passages in the indexed documents",
    flags: [
      ...flagsIn(SEARCH_OPTIONS),
      ...flagsNamed("rerank", "baseUrl", "timeout", "store", "json", "quiet"),
    ],
    examples: [
      'search "Amazon revenue in Q1 2024" --docs filings/',
      'search "risk factors" --filter company=apple',
    ],
    load: async () => (await import("./commands/documents.js")).search,
  },
  {
    usage: "batch <file>",
    summary:
      "Run a file of rows (CSV, XLSX, JSON or JSON Lines) under one budget; again, it resumes",
    flags: [
      ...BATCH_FLAGS,
      resultsFlag,
      ...flagsNamed("queue", "cancel", "lease", "json", "events"),
    ],
    examples: [
      "batch tasks.jsonl --check ./check.sh --concurrency 16 --budget-usd 5 > results.jsonl",
      "batch messages.xlsx --program triage --out results.csv",
      "batch tasks.csv --check ./check.sh --queue --store postgres://db/reflexion",
    ],
    load: async () => (await import("./commands/batch.js")).batch,
  },
  {
    usage: "worker",
    summary: "Run the tasks that `batch --queue` hands out; SIGTERM lets it finish them",
    flags: without(BATCH_FLAGS, "budgetTokens", "budgetUsd", "budgetSeconds", "runId").filter(
      ({ heading }) => heading !== "Rows",
    ),
    examples: ["worker --store postgres://db/reflexion --model ollama:qwen3 --check ./check.sh"],
    load: async () => (await import("./commands/worker.js")).worker,
  },
  {
    usage: "eval <file>",
    summary: "Score what ships on rows that have their answers: whole, and field by field",
    flags: [...flagsIn(EVAL_OPTIONS), ...FOR_ROWS, resultsFlag, ...flagsNamed("json")],
    examples: [
      "eval test.csv --program triage --json > baseline.json",
      "eval test.csv --program triage --min 0.8 --baseline baseline.json",
      "eval invoices.xlsx --program invoice --compare due=date --compare total=number:0.01",
    ],
    load: async () => (await import("./commands/eval.js")).evaluate,
  },
  {
    usage: "bench <dataset>",
    summary: "Compare strategies on your tasks or a public dataset: does reflection pay?",
    flags: [
      ...without(flagsIn(BENCH_OPTIONS), "context", "allowWrites"),
      ...flagsNamed("report", "json", "quiet"),
    ],
    examples: [
      "bench tasks.csv --strategies single,retry,auto --value 0.50 --report bench.md",
      "bench HumanEval.jsonl.gz --limit 40 --seed 1   # a seeded sample; again, it resumes",
    ],
    load: async () => (await import("./commands/bench.js")).bench,
  },
  {
    usage: "economics",
    summary: "Find the round at which net value peaks, from assumptions alone",
    flags: [...flagsIn(ECONOMICS_FLAGS), ...flagsNamed("price", "maxTrials", "json")],
    examples: [
      "economics --start 0.6 --closes 0.35 --value 1 --round-tokens 2700,900 --price 3,15",
    ],
    load: async () => (await import("./commands/economics.js")).economics,
  },
  {
    usage: "resume <id>",
    summary: "Go on with a run that was killed or stopped, repeating no finished call",
    flags: [
      ...flagsIn(BUDGET_OPTIONS),
      ...flagsNamed("price", "timeout", "baseUrl", "contextWindow", "maxOutputTokens", "sandbox"),
      ...flagsNamed("out", "scope", "store", "json", "events", "quiet"),
    ],
    examples: ["resume 3f9c2a71b0de", "resume 3f9c2a71b0de --budget-tokens 50000"],
    load: async () => (await import("./commands/resume.js")).resume,
  },
  {
    usage: "runs list",
    summary: "List runs, newest first",
    flags: flagsNamed("limit", "scope", "store", "json"),
    examples: ["runs list --limit 5"],
    load: async () => (await import("./commands/runs.js")).list,
  },
  {
    usage: "runs show <id>",
    summary: "Show a run's attempts, critiques, reflections and prompts",
    flags: flagsNamed("prompts", "scope", "store", "json", "events"),
    examples: ["runs show 3f9c2a71b0de --prompts"],
    load: async () => (await import("./commands/runs.js")).show,
  },
  {
    usage: "runs remove [id]",
    summary: "Delete a run, a batch's runs or old runs, and give the space back",
    flags: flagsNamed("batch", "olderThan", "withLessons", "scope", "store", "json"),
    examples: [
      "runs remove 3f9c2a71b0de",
      "runs remove --older-than 30",
      "runs remove --batch batch-1c0ffee5 --with-lessons",
    ],
    load: async () => (await import("./commands/remove.js")).removeRuns,
  },
  {
    usage: "forget",
    summary: "Delete all that a scope holds: runs, queued tasks, memory, reports and documents",
    flags: flagsNamed("scope", "memory", "store", "json"),
    examples: ["forget --scope acme"],
    load: async () => (await import("./commands/remove.js")).forget,
  },
  {
    usage: "review [id]",
    summary:
      "Accept, correct or reject runs, one or many; alone, report how much still needs a person",
    flags: [
      ...flagsNamed("accept", "reject", "correct", "trial", "call", "list", "from"),
      ...flagsNamed("limit", "batch", "program").map((flag) => ({ ...flag, heading: "Many runs" })),
      ...flagsNamed("scope", "store", "out", "json", "events", "quiet"),
    ],
    examples: [
      "review --list --out review.csv   # fill it in, and then:",
      "review --from review.csv",
      "review 3f9c2a71b0de --correct @right.sql",
      'review 3f9c2a71b0de --reject "Amounts are in cents"',
    ],
    load: async () => (await import("./commands/review.js")).review,
  },
  {
    usage: "learn [tasks]",
    summary: "Find the memory that helps on a file of tasks, or on your past runs, and write it",
    flags: [...flagsIn(LEARN_OPTIONS), ...TAKEN.tools, ...flagsNamed("json", "quiet")],
    examples: [
      "learn tasks.jsonl --instructions @prompt.md --budget-usd 2",
      "learn   # from the runs that passed a check or were reviewed",
    ],
    load: async () => (await import("./commands/learn.js")).learn,
  },
  ...memoryCommands("lesson", [
    "add <text>",
    "Add a lesson of your own",
    'add "orders.amount is in cents"',
    ["pattern", "json"],
  ]),
  ...memoryCommands("example", [
    "add <task> <output>",
    "Add a task with its right output",
    'add "My card has not come" card_arrival',
    ["json"],
  ]),
  {
    usage: "view",
    summary: "Review what waits, and see runs, memory and reports, in the browser",
    flags: flagsNamed("port", "memory", "store"),
    examples: ["view"],
    load: async () => (await import("./commands/view.js")).view,
  },
  {
    usage: "report <id>",
    summary: "Write a run or a bench as one self-contained HTML file",
    flags: flagsNamed("out", "store"),
    examples: ["report 3f9c2a71b0de --out run.html"],
    load: async () => (await import("./commands/view.js")).report,
  },
  {
    usage: "mcp",
    summary: "Serve lessons, critiques, search and research to a coding agent, over stdio",
    flags: [
      ...without(flagsIn(SETTING_OPTIONS, LESSON_OPTIONS), "runId"),
      ...flagsNamed("check", "rubric", "store"),
    ],
    examples: ["mcp --scope my-project --model ollama:qwen3"],
    load: async () => (await import("./commands/mcp.js")).mcp,
  },
  {
    usage: "doctor",
    summary: "Check the set-up, and say how to get what is missing",
    flags: flagsNamed("model", "baseUrl", "store", "json"),
    examples: ["doctor", "doctor --model ollama:qwen3"],
    load: async () => (await import("./commands/doctor.js")).doctor,
  },
];
