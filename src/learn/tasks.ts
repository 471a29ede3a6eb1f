// The tasks that `learn` works on, and what decides whether an output of one is right.
import type { TaskRow } from "../bench/datasets/own.js";
import type { Asked } from "../core/brief.js";
import { defineCritic, onlyReads, traitsOf } from "../core/critic-traits.js";
import { messageOf, usageError } from "../core/errors.js";
import { hash, hashAttachment } from "../core/hash.js";
import { judge } from "../core/judge.js";
import { asText } from "../core/text.js";
import type { AnyCritic } from "../critics/basic.js";
import { inputsText } from "../prompts/chat.js";
import { documentsOf } from "../run/brief.js";
import { taskFrom } from "../run/inputs.js";
import type { SolveOptions } from "../run/options.js";
import { hiddenCritic, visibleCritic } from "../tasks/critics.js";
import type { Row } from "../tasks/row.js";
import { answerCritic } from "../tasks/score.js";
import { firstTwins } from "../tasks/twins.js";
import type { LearnOptions } from "./options.js";

/** A row as for `bench`. Its `answer` is a right output, which may be shown to other tasks. */
export interface LearnRow extends TaskRow {
  answer?: unknown;
}

/** A row, with what a run from the journal had of its own. */
export type JournalRow = Row & {
  options?: Pick<
    SolveOptions<unknown, unknown>,
    "instructions" | "template" | "schema" | "inputSchema"
  >;
};

export interface LearnTask extends JournalRow {
  /** As its runs will have it. */
  asked: Asked<unknown>;
  /** Its checks and rubric. */
  visible?: AnyCritic;
  /** By its expected answer and hidden checks, and by its answer. They say only right or wrong. */
  truth?: AnyCritic;
  byAnswer?: AnyCritic;
}

/** Passes what `critic` passes, and says nothing of why, so that no hidden answer reaches a prompt. */
function rightOrWrong(critic: AnyCritic | undefined): AnyCritic | undefined {
  if (!critic) return undefined;
  const quiet: AnyCritic = async (submission, context) => {
    const verdict = await judge(critic, submission, context);
    return verdict.status === "failed"
      ? { passed: false, feedback: "That answer is wrong." }
      : verdict;
  };
  return defineCritic(quiet, traitsOf(critic));
}

export async function toTask(row: JournalRow, options: LearnOptions<unknown>): Promise<LearnTask> {
  const own = { ...options, ...row.options };
  const byAnswer = answerCritic(row, options.compare);
  const visible = visibleCritic(row, options);
  const truth = hiddenCritic(row, row.expected === undefined ? undefined : byAnswer);
  if (
    !truth &&
    !byAnswer &&
    (!visible || (onlyReads(visible) && traitsOf(visible).basis === "model"))
  )
    throw usageError(
      `${row.where} has nothing to judge it by${visible ? " but a model, whose opinion teaches nothing" : ""}. Add an "answer", or give --answer-column, --check or --run-checks.`,
    );
  const made = await taskFrom(row.task, own).catch((error: unknown) => {
    throw usageError(`${row.where}: ${messageOf(error)}`, error);
  });
  const asked = { ...made, documents: documentsOf(row.documents), instructions: own.instructions };
  return { ...row, asked, visible, truth: rightOrWrong(truth), byAnswer: rightOrWrong(byAnswer) };
}

/** A check that also passes other tasks' answers tests only the form, and then the answer decides. */
export function judgeOf(
  { byAnswer, visible, truth }: LearnTask,
  checksDecide: boolean,
): AnyCritic | undefined {
  return truth ?? (checksDecide ? (visible ?? byAnswer) : (byAnswer ?? visible));
}

const HELD_OUT = { share: 1 / 3, least: 10, most: 100 };
const MIN_TRAINING = 2;

export interface Split {
  training: LearnTask[];
  heldOut: LearnTask[];
  /** The near-twins of the held-out tasks, which would give their answers away. */
  setAside: LearnTask[];
}

/** A fixed split. A task that comes twice counts once. */
export function split(
  tasks: readonly LearnTask[],
  { heldOut, seed = 0 }: Pick<LearnOptions, "heldOut" | "seed">,
): Split {
  const byDraw = new Map<string, LearnTask>();
  for (const task of tasks) {
    const words = asText(task.task).toLowerCase().replace(/\s+/g, " ").trim();
    const draw = hash([
      seed,
      words,
      task.documents,
      ...(task.options?.instructions ? [task.options.instructions] : []),
    ]);
    if (byDraw.get(draw)?.answer === undefined) byDraw.set(draw, task);
  }
  const drawn = [...byDraw].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, task]) => task);
  // A picture has no words, and is like no other.
  const firsts = firstTwins(
    drawn.map(({ asked }) =>
      [
        inputsText(asked),
        ...(asked.documents ?? []).flatMap(({ attachment }) =>
          attachment ? hashAttachment(attachment) : [],
        ),
      ].join(" "),
    ),
  );
  const different = [...new Set(firsts)];
  const { share, least, most } = HELD_OUT;
  const count = heldOut ?? Math.min(most, Math.max(least, Math.round(share * different.length)));
  if (different.length < count + MIN_TRAINING)
    throw usageError(
      `There are ${different.length} different tasks, and ${count + MIN_TRAINING} are needed: ${count} to choose by, and some to learn from. Add tasks; 60 or more give a fair chance.`,
    );
  const chosen = new Set(different.slice(0, count));
  const sides: Split = { training: [], heldOut: [], setAside: [] };
  for (const [at, task] of drawn.entries())
    sides[
      chosen.has(at) ? "heldOut" : chosen.has(firsts[at] as number) ? "setAside" : "training"
    ].push(task);
  return sides;
}
