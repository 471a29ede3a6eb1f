// The tasks that `learn` works on, and what decides whether an output of one is right.
import type { BatchRow } from "../batch/tasks.js";
import { criticsOf, isGiven, type TaskRow, taskRowOf } from "../bench/datasets/own.js";
import { parseJson } from "../core/codec.js";
import { defineCritic, traitsOf } from "../core/critic-traits.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { judge } from "../core/judge.js";
import { asText } from "../core/text.js";
import { type AnyCritic, equals } from "../critics/basic.js";
import type { SolveOptions } from "../run/options.js";
import type { Row } from "../system/rows.js";
import type { LearnOptions } from "./options.js";

/** A row as for `bench`. Its `answer` is a right output, which may be shown to other tasks. */
export interface LearnRow extends TaskRow {
  answer?: unknown;
}

export interface LearnTask {
  id: string;
  task: unknown;
  answer?: unknown;
  /** Its checks and rubric. */
  visible?: AnyCritic;
  /** Its expected answer and hidden checks, which say only right or wrong. */
  truth?: AnyCritic;
  /** What a run from the journal had of its own. */
  options?: Pick<SolveOptions<unknown, unknown>, "documents" | "instructions" | "schema">;
  /** All that its runs depend on. */
  content: unknown;
}

/** Passes what `critic` passes, and says nothing of why, so that no hidden answer reaches a prompt. */
function rightOrWrong(critic: AnyCritic): AnyCritic {
  const quiet: AnyCritic = async (submission, context) => {
    const verdict = await judge(critic, submission, context);
    return verdict.status === "failed"
      ? { passed: false, feedback: "That answer is wrong." }
      : verdict;
  };
  return defineCritic(quiet, traitsOf(critic));
}

/** A cell of a CSV file may have spaces around it, and holds an answer under a schema as text. */
function answerIn(text: string, { schema }: LearnOptions<unknown>): unknown {
  if (schema) return parseJson(text) ?? text;
  return text.includes("\n") ? text : text.trim();
}

export function taskOfRow(read: Row, index: number, options: LearnOptions<unknown>): LearnTask {
  const row: LearnRow = taskRowOf(read, ["answer"]);
  const { visible = options.criticFor?.(row as BatchRow) ?? options.critic, truth } = criticsOf(
    row,
    read.where,
    options,
  );
  const given = isGiven(row.answer) ? row.answer : undefined;
  const answer = typeof given === "string" ? answerIn(given, options) : given;
  if (!visible && !truth && answer === undefined)
    throw usageError(
      `${read.where} has nothing to judge it by. Add an "answer", a "check", an "expected" answer or a "rubric".`,
    );
  const id = isGiven(row.id) ? asText(row.id) : `${index + 1}`;
  return { id, task: row.task, answer, visible, truth: truth && rightOrWrong(truth), content: row };
}

/** A check that also passes other tasks' answers tests only the form, and then the answer decides. */
export function judgeOf({ answer, visible, truth }: LearnTask, checksDecide: boolean): AnyCritic {
  if (truth) return truth;
  if (answer === undefined || (visible && checksDecide)) return visible as AnyCritic;
  return rightOrWrong(equals(answer, { normalise: true }));
}

const HELD_OUT = { share: 1 / 3, least: 10, most: 100 };
const MIN_TRAINING = 2;

/** A fixed split. A task that comes twice counts once, or it could be learned from and then held out. */
export function split(
  tasks: readonly LearnTask[],
  { heldOut, seed = 0 }: Pick<LearnOptions, "heldOut" | "seed">,
): Record<"training" | "heldOut", LearnTask[]> {
  const byDraw = new Map<string, LearnTask>();
  for (const task of tasks) {
    const draw = hash([
      seed,
      asText(task.task).toLowerCase().replace(/\s+/g, " ").trim(),
      task.options?.documents,
    ]);
    if (byDraw.get(draw)?.answer === undefined) byDraw.set(draw, task);
  }
  const drawn = [...byDraw].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, task]) => task);
  const { share, least, most } = HELD_OUT;
  const count = heldOut ?? Math.min(most, Math.max(least, Math.round(share * drawn.length)));
  if (drawn.length < count + MIN_TRAINING)
    throw usageError(
      `There are ${drawn.length} different tasks, and ${count + MIN_TRAINING} are needed: ${count} to choose by, and some to learn from. Add tasks; 60 or more give a fair chance.`,
    );
  return { heldOut: drawn.slice(0, count), training: drawn.slice(count) };
}
