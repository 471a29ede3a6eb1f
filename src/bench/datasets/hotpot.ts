import { hops } from "../../agents/hops.js";
import { react } from "../../agents/react.js";
import { usageError } from "../../core/errors.js";
import type { Actor, Critic } from "../../core/roles.js";
import { rubric } from "../../critics/rubric.js";
import { solve } from "../../solve.js";
import type { Cells } from "../../system/rows.js";
import { scoreAnswer } from "../hotpot-score.js";
import { DATASET_OPTIONS, type DatasetOptions } from "../options.js";
import { type BenchTask, type Dataset, tasksOf, textField } from "./dataset.js";
import { encyclopedia, type Page, toolsOf } from "./encyclopedia.js";

/** The paper's cap. */
const MAX_STEPS = 6;
const FORM = "Answer in as few words as possible.";

function pagesOf({ fields: { context }, where }: Cells): Page[] {
  const isPage = (page: unknown): boolean =>
    Array.isArray(page) &&
    typeof page[0] === "string" &&
    Array.isArray(page[1]) &&
    page[1].every((each) => typeof each === "string");
  if (Array.isArray(context) && context.every(isPage)) return context;
  throw usageError(
    `${where} needs a "context" of [title, sentences] pairs, as HotpotQA publishes it.`,
  );
}

export function hotpotDataset(rows: readonly Cells[], options: DatasetOptions): Dataset {
  const { oracle, protocol, maxSteps = MAX_STEPS } = options;
  const qaMode = options.qaMode ?? DATASET_OPTIONS.qaMode.default;
  const book = qaMode === "react" ? encyclopedia(rows.flatMap(pagesOf)) : undefined;
  const actorFor = (instructions?: string): Actor | undefined =>
    book && protocol === "native"
      ? react({ tools: toolsOf(book), maxSteps, protocol, instructions })
      : book && hops(book, maxSteps);
  const byModel = rubric<string, unknown>("The answer is correct");

  const tasks = tasksOf<BenchTask>(rows, (row) => {
    const [question, gold] = [textField(row, "question"), textField(row, "answer")];
    const supporting = [row.fields.supporting_facts]
      .flat()
      .map((fact) => (Array.isArray(fact) ? fact[0] : undefined));
    const shown = pagesOf(row).filter(
      ([title]) => qaMode === "context" || (qaMode === "supporting" && supporting.includes(title)),
    );
    if (qaMode === "supporting" && shown.length === 0)
      throw usageError(
        `${row.where} has no "supporting_facts" in its context. Use another --qa-mode.`,
      );
    const documents = shown.map(([name, sentences]) => ({ name, text: sentences.join("").trim() }));
    const byGold: Critic<string, unknown> = ({ output }) =>
      scoreAnswer(`${output}`, gold).exactMatch || {
        passed: false,
        feedback: `"${output}" does not match the right answer.`,
      };
    return {
      id: textField(row, "_id"),
      content: [question, documents, oracle && gold],
      run: (shared) =>
        solve(book && protocol !== "native" ? question : `${question}\n${FORM}`, {
          ...shared,
          documents,
          ...(book ? { actor: actorFor(shared.instructions) } : { stepByStep: true }),
          critic: oracle ? byGold : byModel,
        }),
      async truth(output) {
        const { exactMatch: correct, f1 } = scoreAnswer(`${output}`, gold);
        return { correct, f1 };
      },
    };
  });
  return {
    format: `HotpotQA (${qaMode})`,
    tasks,
    visible: "a model",
    solvedBy: "exact match with the gold answer",
  };
}
