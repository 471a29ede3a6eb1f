// The jobs of list.ts through the library: library.ts FEATURE COUNT. Each loads only what it needs.
import { readFileSync } from "node:fs";
import type { Store } from "reflexion-ts";

const [name = "", count = ""] = process.argv.slice(2);
const QUESTION = "What were the net sales of AWS?";
const store = ".reflexion/";
const schema = { enum: ["card_arrival", "card_linking"] };
const check = "node add.test.js";
const critic = ({ output }: { output: unknown }): boolean => `${output}`.includes("_");
const read = (path: string): string => readFileSync(path, "utf8");
const using = (script: string): { model: string; baseUrl?: string; store: string } => ({
  model: `compat:${script}`,
  baseUrl: process.env.REFLEXION_BASE_URL,
  store,
});

const main = (): Promise<typeof import("reflexion-ts")> => import("reflexion-ts");
const documents = (): Promise<typeof import("reflexion-ts/research")> =>
  import("reflexion-ts/research");
const opened = async (): Promise<Store> => (await main()).openStore(store);

function requirePass(result: unknown): void {
  const { status = "passed", message } = Object(result);
  if (status !== "passed") throw new Error(message);
}

async function batch(options: object): Promise<void> {
  const results = (await import("reflexion-ts/batch")).batch("rows.jsonl", { store, ...options });
  for await (const result of results) requirePass(result);
}

const JOBS: Record<string, () => Promise<unknown>> = {
  run: async () =>
    (await main()).solve("Summarise", {
      ...using("writer"),
      documents: [read("text.txt")],
      critic,
    }),
  trials: async () =>
    (await main()).solve("Count", {
      ...using(`counter-${count}`),
      strategy: "last-attempt",
      budget: { trials: Number(count) },
      critic,
    }),
  lessons: async () => (await main()).solve("My card has not come", { ...using("label"), critic }),
  examples: async () =>
    (await main()).solve("My card has not come", {
      ...using("label"),
      critic,
      lessons: { examples: 6 },
    }),
  "memory-file": async () =>
    (await main()).solve("My card has not come", {
      ...using("label"),
      critic,
      lessons: { file: "reflexion.memory.jsonl" },
    }),
  batch: () => batch({ ...using("label"), schema, runId: "labels" }),
  "batch-again": () => batch({ ...using("label"), schema, runId: "labels" }),
  "batch-examples": () => batch({ ...using("label"), schema, lessons: { examples: 6 } }),
  eval: async () =>
    (await main())
      .program({ name: "label", instruction: "Label it.", output: schema, ...using("label") })
      .evaluate("rows.jsonl"),
  learn: async () => (await import("reflexion-ts/learn")).learn("rows.jsonl", using("label")),
  "learn-checks": async () =>
    (await import("reflexion-ts/learn")).learn("rows.jsonl", { ...using("learner"), critic }),
  bench: async () =>
    (await import("reflexion-ts/bench")).bench("rows.jsonl", {
      ...using("learner"),
      strategies: ["single", "retry"],
      check: "grep -q _",
    }),
  "xlsx-rows": async () =>
    (await import("reflexion-ts/bench")).bench("rows.xlsx", {
      ...using("label"),
      ...{ strategies: ["single"], limit: 10, seed: 1, check: "grep -q _" },
    }),
  async grade() {
    const { grade } = await import("reflexion-ts/bench");
    const { passed, total } = await grade("HumanEval.jsonl.gz", "samples.jsonl", {
      sandbox: "restricted",
    });
    if (passed < total) throw new Error("A canonical solution failed.");
  },
  code: async () =>
    (await import("reflexion-ts/code")).code("def add(a, b):", {
      ...using("coder"),
      tests: read("tests.py"),
      sandbox: "restricted",
    }),
  index: async () => (await documents()).indexDocuments(await opened(), "filings"),
  "xlsx-index": async () =>
    (await documents()).indexDocuments(await opened(), "rows.xlsx", { embedder: "none" }),
  async "first-search"() {
    const [{ indexDocuments, search }, index] = [await documents(), await opened()];
    await indexDocuments(index, "filings");
    await search(index, QUESTION);
  },
  search: async () => (await documents()).search(await opened(), QUESTION),
  research: async () =>
    (await documents()).research(QUESTION, { ...using("researcher"), judge: "none" }),
  verify: async () => (await documents()).verifyAnswer(read("answer.md"), { store, judge: "none" }),
  async agents() {
    const { connectMcp, react } = await import("reflexion-ts/agents");
    const { tools, close } = await connectMcp("mcp.json");
    const actor = react({ tools, maxSteps: 200 });
    return (await main())
      .solve("Count", { ...using(`agent-${count}`), actor, critic })
      .finally(close);
  },
  plan: async () =>
    (await import("reflexion-ts/agents")).plan("Write", {
      ...using(`planner-${count}`),
      maxPlanSteps: 50,
      critic,
    }),
  import: async () => (await main()).exampleBook(await opened()).import(read("examples.jsonl")),
  "import-lessons": async () =>
    (await main()).lessonBook(await opened()).import(read("lessons.jsonl")),
  export: async () => (await main()).exampleBook(await opened()).export(),
  review: async () =>
    void (await (await main()).review("first", { store, correct: "card_linking" })),
  runs: async () => (await opened()).runs.list(),
  forget: async () => (await main()).forget("acme", { store }),
  gate: async () => (await import("reflexion-ts/patch")).gate({ check }),
  fix: async () =>
    (await import("reflexion-ts/patch")).fix("Mend add.js", { ...using("fixer"), check }),

  /** No feature: it makes the runs that others work on. */
  async history() {
    const options = { store, scope: "acme", actor: () => "card_arrival", critic };
    await (await main()).solve("My card has not come", { ...options, runId: "first" });
    await batch(options);
  },
};

requirePass(await (JOBS[name] as () => Promise<unknown>)());
