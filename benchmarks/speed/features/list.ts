// Each feature's job and its command. The same job through the library is in library.ts.
import { resolve } from "node:path";
import * as input from "./inputs.js";

export interface Feature {
  /** `N` is what grows, and `size` its usual number. */
  job: string;
  size: number;
  prepare: input.Prepare;
  command(count: number): string[];
  /** For a server: what a user asks of it, given its first output. */
  visit?(printed: string): Promise<void>;
}

const QUESTION = "What were the net sales of AWS?";
const CHECK = ["--check", "grep -q _"];
const SANDBOX = ["--sandbox", "restricted"];
const TESTS = ["--check", "node add.test.js"];
const model = (name: string): string[] => ["--model", `compat:${name}`];
const LABELS = [...model("label"), "--schema", "label.json"];
const BATCH = ["batch", "rows.jsonl", "--run-id", "labels", ...LABELS];

/** With the schema of a label. */
const labelled =
  (...steps: input.Prepare[]): input.Prepare =>
  async (place, count) => {
    input.put(place, "label.json", '{ "enum": ["card_arrival", "card_linking"] }');
    for (const step of steps) await step(place, count);
  };

export const FEATURES: Record<string, Feature> = {
  run: {
    job: "Two trials on a text of N lines",
    size: 500,
    prepare: (place, count) => input.putLines(place, "text.txt", input.messages(count)),
    command: () => ["run", "Summarise", "--context", "text.txt", ...model("writer"), ...CHECK],
  },
  trials: {
    job: "A run of N trials",
    size: 10,
    prepare: () => {},
    command: (count) => [
      ...["run", "Count", "--max-trials", `${count}`, "--strategy", "last-attempt"],
      ...model(`counter-${count}`),
      ...CHECK,
    ],
  },
  lessons: {
    job: "A run beside N lessons",
    size: 1000,
    prepare: input.lessons,
    command: () => ["run", "My card has not come", ...model("label"), ...CHECK],
  },
  examples: {
    job: "A run beside N examples",
    size: 5000,
    prepare: input.examples,
    command: () => ["run", "My card has not come", "--examples", "6", ...model("label"), ...CHECK],
  },
  "memory-file": {
    job: "A run beside a file of N examples",
    size: 500,
    prepare: input.memoryFile,
    command: () => ["run", "My card has not come", ...model("label"), ...CHECK],
  },
  batch: {
    job: "N rows",
    size: 100,
    prepare: labelled(input.rows),
    command: () => BATCH,
  },
  "batch-again": {
    job: "Resume N rows that are done",
    size: 100,
    prepare: labelled(input.rows, (place) => place.command(...BATCH)),
    command: () => BATCH,
  },
  "batch-examples": {
    job: "N rows beside 50,000 examples",
    size: 100,
    prepare: labelled(input.rows, (place) => input.examples(place, 50_000)),
    command: () => ["batch", "rows.jsonl", "--examples", "6", ...LABELS],
  },
  eval: {
    job: "N rows",
    size: 100,
    prepare: labelled(input.rows),
    command: () => ["eval", "rows.jsonl", ...LABELS],
  },
  learn: {
    job: "N rows with answers",
    size: 100,
    prepare: input.rows,
    command: () => ["learn", "rows.jsonl", ...model("label")],
  },
  "learn-checks": {
    job: "N rows with a check alone",
    size: 100,
    prepare: input.tasks,
    command: () => ["learn", "rows.jsonl", ...model("learner"), ...CHECK],
  },
  bench: {
    job: "N rows, two strategies",
    size: 20,
    prepare: input.rows,
    command: () => [
      "bench",
      "rows.jsonl",
      "--strategies",
      "single,retry",
      ...model("learner"),
      ...CHECK,
    ],
  },
  "xlsx-rows": {
    job: "A bench of 10 among N rows of XLSX",
    size: 10_000,
    prepare: input.workbook,
    command: () => [
      "bench",
      "rows.xlsx",
      "--limit",
      "10",
      "--seed",
      "1",
      "--strategies",
      "single",
      ...model("label"),
      ...CHECK,
    ],
  },
  grade: {
    job: "N HumanEval samples",
    size: 20,
    prepare: input.samples,
    command: () => ["grade", "HumanEval.jsonl.gz", "samples.jsonl", ...SANDBOX],
  },
  code: {
    job: "Two trials of Python, with N tests",
    size: 20,
    prepare(place, count) {
      const tests = Array.from({ length: count }, (_, n) => `assert add(${n}, 1) == ${n + 1}\n`);
      input.put(place, "tests.py", tests.join(""));
    },
    command: () => ["code", "def add(a, b):", "--tests", "tests.py", ...model("coder"), ...SANDBOX],
  },
  index: {
    job: "N PDF of 52 pages",
    size: 1,
    prepare: input.filings,
    command: () => ["index", "filings"],
  },
  "xlsx-index": {
    job: "N rows of XLSX, by words",
    size: 10_000,
    prepare: input.workbook,
    command: () => ["index", "rows.xlsx", "--embedder", "none"],
  },
  "first-search": {
    job: "Index N PDF, and search by words and meaning",
    size: 1,
    prepare: input.filings,
    command: () => ["search", QUESTION, "--docs", "filings"],
  },
  search: {
    job: "N indexed PDF, by words",
    size: 1,
    prepare: input.index,
    command: () => ["search", QUESTION],
  },
  research: {
    job: "N indexed PDF, by words",
    size: 1,
    prepare: input.index,
    command: () => ["research", QUESTION, "--judge", "none", ...model("researcher")],
  },
  verify: {
    job: "N claims on one indexed PDF, by words",
    size: 10,
    async prepare(place, count) {
      await input.index(place, 1);
      const topics = ["net sales", "leases", "income taxes", "legal proceedings", "segments"];
      const claim = (_: unknown, at: number): string =>
        `The filing reports on ${topics[at % 5]} and ${input.messages(1, 99 + at)[0]?.answer.replaceAll("_", " ")}.`;
      input.put(place, "answer.md", Array.from({ length: count }, claim).join("\n\n"));
    },
    command: () => ["verify", "@answer.md", "--judge", "none"],
  },
  agents: {
    job: "N calls of an MCP tool",
    size: 10,
    prepare(place) {
      const server = { command: process.execPath, args: [resolve("test/support/mcp-server.mjs")] };
      input.put(place, "mcp.json", JSON.stringify({ mcpServers: { test: server } }));
    },
    command: (count) => [
      "run",
      "Count",
      "--mcp-config",
      "mcp.json",
      "--max-steps",
      "200",
      ...model(`agent-${count}`),
      ...CHECK,
    ],
  },
  plan: {
    job: "N steps",
    size: 5,
    prepare: () => {},
    command: (count) => [
      "plan",
      "Write",
      "--max-plan-steps",
      "50",
      ...model(`planner-${count}`),
      ...CHECK,
    ],
  },
  import: {
    job: "N examples",
    size: 5000,
    prepare: input.exampleFile,
    command: () => ["examples", "import", "examples.jsonl"],
  },
  "import-lessons": {
    job: "N lessons",
    size: 1000,
    prepare: input.lessonFile,
    command: () => ["lessons", "import", "lessons.jsonl"],
  },
  export: {
    job: "N examples",
    size: 5000,
    prepare: input.examples,
    command: () => ["examples", "export"],
  },
  review: {
    job: "Correct one of N runs",
    size: 500,
    prepare: input.runs,
    command: () => ["review", "first", "--correct", "card_linking"],
  },
  runs: {
    job: "List N runs",
    size: 500,
    prepare: input.runs,
    command: (count) => ["runs", "list", "--limit", `${count}`],
  },
  forget: {
    job: "A scope of N runs",
    size: 500,
    prepare: input.runs,
    command: () => ["forget", "--scope", "acme"],
  },
  viewer: {
    job: "Start, and serve four pages on N runs",
    size: 500,
    prepare: input.runs,
    command: () => ["view"],
    async visit(printed) {
      const url = /http:\S+\//.exec(printed)?.[0];
      for (const page of ["runs", "runs?search=absent", "run?id=first", "learning"])
        await (await fetch(`${url}api/${page}`)).json();
    },
  },
  gate: {
    job: "One changed file among N",
    size: 200,
    prepare(place, count) {
      input.repository(place, count);
      input.put(place, "add.js", "exports.add = (a, b) => a + b;\n");
    },
    command: () => ["gate", ...TESTS],
  },
  fix: {
    job: "One changed file among N",
    size: 200,
    prepare: input.repository,
    command: () => ["fix", "Mend add.js", ...model("fixer"), ...TESTS],
  },
};
