import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { usageError } from "../../core/errors.js";
import type { Critic } from "../../core/roles.js";
import { NODE_HOST } from "../../host.js";
import { researchJob } from "../../jobs/registry.js";
import { type Figure, figuresIn } from "../../jobs/research/figures.js";
import type { Findings } from "../../jobs/research/findings.js";
import { runJob } from "../../run/run-job.js";
import { termsOf } from "../../search/terms.js";
import type { Cells } from "../../system/rows.js";
import type { DatasetOptions } from "../options.js";
import { type BenchTask, type Dataset, tasksOf, textField } from "./dataset.js";

const TOLERANCE = 0.01;
const LEAST_SHARED = 0.6;

const amountsIn = (text: string): Figure[] => figuresIn(text).filter(({ isYear }) => !isYear);
const stanceOf = (text: string): string | undefined =>
  /^\W*(yes|no)\b/i.exec(text)?.[1]?.toLowerCase();

/** A gold figure without a scale is often in millions, by its question's wording. */
function isSameAmount(given: Figure, gold: Figure): boolean {
  const scales = gold.scale ? [gold.scale] : [1, 1e6, 1e9];
  return (
    (given.sign === "minus") === (gold.sign === "minus") &&
    scales.some(
      (scale) =>
        Math.abs(given.value * (given.scale ?? scale) - gold.value * scale) <=
        TOLERANCE * gold.value * scale,
    )
  );
}

/** By the gold answer's yes or no; else by its first figure; else by most of its words. */
export function agreesWith(answer: string, gold: string): boolean {
  const [core = gold] = gold.split(/(?<=\.)\s+(?=[A-Z])/);
  if (stanceOf(gold)) return stanceOf(answer) === stanceOf(gold);
  const [figure] = amountsIn(core);
  if (figure) return amountsIn(answer).some((each) => isSameAmount(each, figure));
  const [given, wanted] = [termsOf(answer), termsOf(core)];
  if (wanted.length === 0) return answer.toLowerCase().includes(core.toLowerCase());
  return wanted.filter((term) => given.includes(term)).length >= LEAST_SHARED * wanted.length;
}

export function financeDataset(
  rows: readonly Cells[],
  path: string,
  options: DatasetOptions,
): Dataset {
  const { docs = join(dirname(path), "../pdfs"), embedder, oracle } = options;
  const missing = [docs].flat().find((each) => !existsSync(each));
  if (missing)
    throw usageError(
      `FinanceBench's filings are not in ${missing}. Name their folder with --docs.`,
    );
  const tasks = tasksOf<BenchTask>(rows, (row) => {
    const [question, gold] = [textField(row, "question"), textField(row, "answer")];
    const agrees = (output: unknown): boolean => agreesWith((output as Findings).answer, gold);
    const byGold: Critic<string, Findings> = ({ output }) =>
      agrees(output) || { passed: false, feedback: "The answer is wrong." };
    const critic = oracle ? byGold : undefined;
    const own = { docs, embedder, persona: "finance", critic } as const;
    return {
      id: textField(row, "financebench_id"),
      content: [question, oracle && gold],
      run: (shared) => runJob(researchJob, question, { ...shared, ...own }, NODE_HOST),
      truth: async (output) => ({ correct: agrees(output) }),
    };
  });
  return {
    format: "FinanceBench",
    tasks,
    visible: "the check of citations and figures",
    solvedBy: "agreement with the gold answer",
    caveat:
      "Gold answers are free text, and agreement with one is a rough rule: its yes or no, else its first figure within 1%, else most of its words.",
  };
}
