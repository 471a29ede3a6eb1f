import { usageError } from "../../core/errors.js";
import { omit } from "../../core/options.js";
import { solve } from "../../solve.js";
import { grade, hiddenCritic, visibleCritic } from "../../tasks/critics.js";
import { contentOf, runOptionsIn, withRow } from "../../tasks/evaluate.js";
import type { BatchRow } from "../../tasks/options.js";
import { columnOf, type Row } from "../../tasks/row.js";
import { answerCritic, checkAnswers } from "../../tasks/score.js";
import type { DatasetOptions } from "../options.js";
import type { BenchTask, Dataset } from "./dataset.js";

/** A task of your own. Its answer and `hiddenCheck` only grade: they reach no prompt and no decision. */
export interface TaskRow extends BatchRow {
  /** Shell commands, which get the whole row in `$REFLEXION_TASK`. */
  check?: string | readonly string[];
  hiddenCheck?: string | readonly string[];
  expected?: unknown;
  rubric?: string | readonly string[];
}

function toTask(row: Row, options: DatasetOptions): BenchTask {
  const { oracle, compare, stepByStep, template, inputSchema, schema } = options;
  const [visible, truth] = [
    visibleCritic(row, options),
    hiddenCritic(row, answerCritic(row, compare)),
  ];
  if (!visible && !truth) {
    throw usageError(
      `${row.where} has nothing to judge it by. Add an "answer" or a "rubric", or give --check, --answer-column or --run-checks.`,
    );
  }
  const hidden = oracle ? undefined : columnOf(row.fields, "hiddenCheck");
  const own = {
    stepByStep,
    template,
    inputSchema,
    schema,
    critic: oracle && truth ? truth : visible,
  };
  // A check that is not run is no part of the task, so `runChecks` makes other runs.
  const unrun = "check" in row ? undefined : columnOf(row.fields, "check");
  return {
    id: `${row.id}`,
    // Only at need, as a bench may take a few tasks of a large file.
    get content(): unknown {
      return contentOf({ ...row, fields: omit(row.fields, hidden ?? "", unrun ?? "") });
    },
    run: (shared) =>
      solve<unknown, unknown>(row.task, { ...withRow(row, runOptionsIn(shared)), ...own }),
    truth:
      truth && (async (output, signal) => ({ correct: await grade(row, truth, output, signal) })),
  };
}

export function ownDataset(rows: readonly Row[], options: DatasetOptions): Dataset {
  checkAnswers(rows, options.compare);
  const tasks = rows.map((row) => toTask(row, options));
  const withoutTruth = tasks.filter(({ truth }) => !truth).length;
  return {
    format: "Your tasks",
    tasks,
    visible: "each row's check and rubric, or else a model",
    solvedBy: withoutTruth === tasks.length ? "the same" : "the expected answers and hidden checks",
    caveat:
      withoutTruth > 0
        ? `${withoutTruth} of ${tasks.length} rows have no expected answer or hidden check, so their visible verdict counts as the truth.`
        : undefined,
  };
}
