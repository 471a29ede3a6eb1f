// Gathers right outputs, and wrong ones beside them, from the training tasks.
import { hash } from "../core/hash.js";
import { type Result, returnedTrial } from "../core/result.js";
import type { Memory } from "../core/roles.js";
import { asText } from "../core/text.js";
import type { Trial } from "../core/trial.js";
import { isConfirmed } from "../core/verdict.js";
import {
  exampleOutput,
  exampleSteps,
  exampleTask,
  fits,
  holdsSecret,
} from "../memory/examples/example.js";
import type { MemoryLine } from "../memory/file.js";
import type { Correction } from "../memory/lessons/corrections.js";
import { taskText } from "../prompts/chat.js";
import { documentsOf } from "../run/brief.js";
import type { RunOptions } from "../run/options.js";
import type { Runner } from "./runner.js";
import { judgeOf, type LearnTask } from "./tasks.js";

/** Enough failures to word rules from. The answers of further tasks are kept with no call. */
const MOST_PROBED = 40;
/** Tasks without an answer are done in rounds, each shown the examples that the rounds before found. */
const ROUND = 20;
const CHECKS_PROBED = 8;

export type ExampleLine = Extract<MemoryLine, { kind: "example" }>;

/** What the stages of one `learn` share. */
export interface Workspace {
  runner: Runner;
  checksDecide: boolean;
  documents: RunOptions["documents"];
  /** The memory that is in use, with these lines added. */
  memoryWith(lines: readonly MemoryLine[]): Memory<unknown>;
}

export interface Training {
  examples: ExampleLine[];
  corrections: (Correction & { source: LearnTask })[];
}

/** Whether the checks fail most answers of other tasks, and so can tell right from wrong. */
export async function canChecksDecide(
  runner: Runner,
  tasks: readonly LearnTask[],
): Promise<boolean> {
  const answered = tasks.filter(({ answer }) => answer !== undefined);
  const probes = answered
    .filter(({ visible, truth }) => visible && !truth)
    .slice(0, CHECKS_PROBED)
    .flatMap((task, at) => {
      const others = answered.filter(({ answer }) => hash(answer) !== hash(task.answer));
      return others.length > 0 ? { task, draft: others[at % others.length]?.answer } : [];
    });
  const results = await runner.each("Testing the checks", probes, ({ task, draft }) =>
    runner.run("checks", task, { draft, critic: task.visible, strategy: "single" }, draft),
  );
  return 2 * results.filter(({ status }) => status === "failed").length > results.length;
}

function confirmedIn(result?: Result<unknown>): Trial<unknown> | undefined {
  const trial = result && returnedTrial(result);
  return trial && isConfirmed(trial.verdict) ? trial : undefined;
}

/** The task's answer, or else the output that a check confirmed; none if it has neither, or is too long. */
export function exampleOf(
  { documents }: Workspace,
  task: LearnTask,
  result?: Result<unknown>,
): ExampleLine[] {
  const pass = confirmedIn(result);
  const output = task.answer ?? pass?.output;
  if (output === undefined) return [];
  // The documents that every task has are no part of any one example.
  const own = task.options?.documents === documents ? [] : documentsOf(task.options?.documents);
  const asked = exampleTask({ task: task.task, documents: own });
  const line: ExampleLine = {
    kind: "example",
    task: asked.task,
    output: exampleOutput(output),
    steps: (pass && hash(pass.output) === hash(output) && exampleSteps(pass.trace)) || undefined,
    documents: own.length > 0 ? asked.documents : undefined,
  };
  const isSafe = task.answer !== undefined || !holdsSecret(line.output);
  return isSafe && fits(line) && line.output.trim() ? [line] : [];
}

export async function train(
  workspace: Workspace,
  tasks: readonly LearnTask[],
  wants: { examples: boolean; corrections: boolean },
): Promise<Training> {
  const { runner, checksDecide, memoryWith } = workspace;
  const training: Training = { examples: [], corrections: [] };
  const take = (task: LearnTask, result?: Result<unknown>): void => {
    training.examples.push(...exampleOf(workspace, task, result));
    const [first] = result?.trials ?? [];
    const right = task.answer ?? confirmedIn(result)?.output;
    if (first?.verdict.status !== "failed" || right === undefined) return;
    const feedback = task.answer === undefined ? first.verdict.feedback : undefined;
    training.corrections.push({
      source: task,
      task: taskText(task.task),
      wrong: asText(first.output),
      right: asText(right),
      feedback,
    });
  };

  const answered = tasks.filter(({ answer }) => answer !== undefined);
  const probed = await runner.each(
    "Finding mistakes",
    answered.slice(0, wants.corrections ? MOST_PROBED : 0),
    (task) =>
      runner.run("first", task, { critic: judgeOf(task, checksDecide), strategy: "single" }),
  );
  for (const [at, task] of answered.entries()) take(task, probed[at]);

  const open = tasks.filter(({ answer }) => answer === undefined);
  for (let start = 0; start < open.length; start += ROUND) {
    const round = open.slice(start, start + ROUND);
    const lines = wants.examples ? [...training.examples] : [];
    const [lessons, variant] = [memoryWith(lines), hash(lines)];
    const stage = `Solving training tasks ${start + 1} to ${start + round.length} of ${open.length}`;
    const results = await runner.each(stage, round, (task) =>
      runner.run("train", task, { critic: judgeOf(task, checksDecide), lessons }, variant),
    );
    for (const [at, task] of round.entries()) take(task, results[at]);
  }
  return training;
}
