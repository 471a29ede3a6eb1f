// The public tasks that strategies are measured on, split so that no test task is used in development.
import { type BenchOptions, type BenchReport, bench, type TaskRow } from "reflexion-ts/bench";
import { IFEVAL_RULES } from "../../src/bench/ifeval-rules.js";
import { hash } from "../../src/core/hash.js";
import { dataPath, rowsOf } from "../data.js";
import { remembered } from "./remembered.js";

const SEED = 1;
const SHORT_RESPONSE_TOKENS = 150;

type Split = "dev" | "test";

interface Suite {
  tasks(split: Split): Promise<string | object[]>;
  options: BenchOptions;
}

/** In the order of `bench`'s own seeded sample. */
const shuffled = <Row>(rows: Row[], idOf: (row: Row) => string): Row[] =>
  rows.toSorted((a, b) => (hash([SEED, idOf(a)]) < hash([SEED, idOf(b)]) ? -1 : 1));

/** The prompts that GPT-4 answered briefly, and whose rules can all be judged. */
async function shortIfeval(): Promise<object[]> {
  const responses = await rowsOf<{ key: number; responseTokens: number }>(
    "ifeval/gpt4_verdicts.jsonl",
  );
  const short = responses.filter(({ responseTokens }) => responseTokens <= SHORT_RESPONSE_TOKENS);
  const rows = await rowsOf<{ key: number; instruction_id_list: string[] }>(
    "ifeval/input_data.jsonl",
  );
  return shuffled(rows, ({ key }) => `${key}`).filter(
    ({ key, instruction_id_list: rules }) =>
      short.some((each) => each.key === key) && rules.every((rule) => rule in IFEVAL_RULES),
  );
}

const SUITES: Record<string, Suite> = {
  cruxeval: {
    tasks: async (split) =>
      (await rowsOf<object>("cruxeval/cruxeval.jsonl")).filter(
        (_, at) => (at % 10 === 0) === (split === "dev"),
      ),
    options: { maxOutputTokens: 120 },
  },
  ifeval: {
    tasks: async (split) => (await shortIfeval()).filter((_, at) => at < 80 === (split === "test")),
    options: { maxOutputTokens: 400 },
  },
  code: {
    async tasks(split) {
      if (split === "dev") return dataPath("code/sanitized-mbpp.json");
      const rows = await rowsOf<{ task_id: string }>("code/HumanEval.jsonl.gz");
      // Replies to these, and to every fourth task, were read while prompts were written.
      const seen = shuffled(rows, ({ task_id }) => task_id).slice(0, 12);
      return rows.filter((row, at) => at % 4 !== 0 && !seen.includes(row));
    },
    options: { selfTests: 0, maxOutputTokens: 512 },
  },
};

export const model = remembered("local:HuggingFaceTB/SmolLM3-3B");

/** `wanted` is a suite's name and how many of its tasks, as in `cruxeval:200`. */
export async function benchSuite(
  wanted: string,
  split: Split,
  options: BenchOptions = {},
): Promise<BenchReport> {
  const [name = "", limit] = wanted.split(":");
  const suite = SUITES[name];
  if (!suite || !limit)
    throw new Error(`Give SUITE:TASKS. The suites are ${Object.keys(SUITES).join(", ")}.`);
  return bench((await suite.tasks(split)) as string | TaskRow[], {
    model,
    seed: SEED,
    limit: Number(limit),
    onProgress: ({ done, total }) => console.error(`${name}: ${done} of ${total}`),
    ...suite.options,
    ...options,
  });
}
