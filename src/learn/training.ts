// Gathers right outputs, and wrong ones beside them, from the training tasks.
import { hash } from "../core/hash.js";
import { type Result, returnedTrial } from "../core/result.js";
import type { Memory } from "../core/roles.js";
import type { Owner } from "../core/scope.js";
import type { Trial } from "../core/trial.js";
import { isConfirmed } from "../core/verdict.js";
import {
  exampleOutput,
  exampleSteps,
  exampleTask,
  fits,
  holdsSecret,
} from "../memory/examples/example.js";
import type { Correction } from "../memory/lessons/wording.js";
import type { ExampleLine, MemoryLine } from "../memory/lines.js";
import type { Runner, Stage } from "./runner.js";
import { judgeOf, type LearnTask } from "./tasks.js";

/** Enough tasks to find failures in. The answers of further ones are kept with no call. */
const MOST_PROBED = 40;
/**
 * Tasks without an answer are done in rounds, each shown the examples that the rounds before found.
 * Each round indexes those afresh, so a round grows with them.
 */
const ROUND = { least: 20, share: 0.1 };
const CHECKS_PROBED = 8;

/** What the stages of one `learn` share. */
export interface Lab {
  runner: Runner;
  owner: Owner;
  checksDecide: boolean;
  /** The memory that is in use, with these lines added. */
  memoryWith(lines: readonly MemoryLine[]): Memory<unknown>;
}

export interface Training {
  examples: ExampleLine[];
  corrections: (Correction & { source: LearnTask })[];
}

/** One trial of each task, with these lines added to the memory. `isLabelled` hides a task's own example from it. */
export function firstTrials(
  { runner, checksDecide, memoryWith }: Lab,
  stage: Stage,
  tasks: readonly LearnTask[],
  lines: readonly MemoryLine[],
  isLabelled = false,
): Promise<Result<unknown>[]> {
  const lessons = memoryWith(lines);
  return runner.run({ ...stage, variant: hash(lines) }, tasks, (task) => ({
    critic: judgeOf(task, checksDecide),
    strategy: "single",
    lessons,
    isLabelled,
  }));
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
      return others.length > 0 ? { ...task, answer: others[at % others.length]?.answer } : [];
    });
  const results = await runner.run(
    { name: "checks", words: "Testing the checks" },
    probes,
    (task) => ({
      draft: task.answer,
      critic: task.visible,
      strategy: "single",
    }),
  );
  return 2 * results.filter(({ status }) => status === "failed").length > results.length;
}

function confirmedIn(result?: Result<unknown>): Trial<unknown> | undefined {
  const trial = result && returnedTrial(result);
  return trial && isConfirmed(trial.verdict) ? trial : undefined;
}

/** The task's answer, or else the output that a check confirmed; none if it has neither, or is too long. */
export function exampleOf(
  { owner }: Lab,
  task: LearnTask,
  result?: Result<unknown>,
): ExampleLine[] {
  const pass = confirmedIn(result);
  const output = task.answer ?? pass?.output;
  if (output === undefined) return [];
  const { task: text, documents, instructionsHash } = exampleTask(task.asked, owner);
  const line: ExampleLine = {
    kind: "example",
    task: text,
    output: exampleOutput(output),
    steps: (pass && hash(pass.output) === hash(output) && exampleSteps(pass.trace)) || undefined,
    documents: documents?.length ? documents : undefined,
    instructionsHash,
  };
  const isSafe = task.answer !== undefined || !holdsSecret(line.output);
  return isSafe && fits(line) && line.output.trim() ? [line] : [];
}

/** `wants.examples` is how many may be kept, and `solved` how many are worth a run. No task is solved once there is enough of all that is wanted. */
export async function train(
  lab: Lab,
  tasks: readonly LearnTask[],
  wants: { examples: number; solved: number; corrections: boolean },
): Promise<Training> {
  const { runner, checksDecide, memoryWith } = lab;
  const training: Training = { examples: [], corrections: [] };
  const take = (task: LearnTask, result?: Result<unknown>): void => {
    if (training.examples.length < wants.examples)
      training.examples.push(...exampleOf(lab, task, result));
    const [first] = result?.trials ?? [];
    const right = task.answer ?? confirmedIn(result)?.output;
    if (first?.verdict.status !== "failed" || right === undefined) return;
    training.corrections.push({
      source: task,
      asked: task.asked,
      wrong: exampleOutput(first.output),
      right: exampleOutput(right),
      feedback: task.answer === undefined ? first.verdict.feedback : undefined,
    });
  };

  const answered = tasks.filter(({ answer }) => answer !== undefined);
  const toProbe = answered.slice(0, wants.corrections ? MOST_PROBED : 0);
  const probed = await firstTrials(lab, { name: "first", words: "Finding mistakes" }, toProbe, []);
  for (const [at, task] of answered.entries()) take(task, probed[at]);

  let wantedMistakes = wants.corrections ? MOST_PROBED - probed.length : 0;
  // One that is too long for an example can show only a mistake.
  const open = tasks
    .filter(({ answer }) => answer === undefined)
    .filter(
      ({ asked }, at) =>
        at < wantedMistakes || fits({ ...exampleTask(asked, lab.owner), output: "" }),
    );
  let shown = { count: -1, variant: "", lessons: memoryWith([]) };
  for (let start = 0; start < open.length; ) {
    const { length: count } = training.examples;
    const size = Math.min(
      Math.max(ROUND.least, Math.floor(ROUND.share * count)),
      Math.max(Math.min(wants.examples, wants.solved) - count, wantedMistakes),
    );
    if (size <= 0) break;
    if (shown.count !== count)
      shown = { count, variant: hash(training.examples), lessons: memoryWith(training.examples) };
    const { variant, lessons } = shown;
    const round = open.slice(start, start + size);
    const words = `Solving training tasks ${start + 1} to ${start + round.length} of ${open.length}`;
    const results = await runner.run({ name: "train", words, variant }, round, (task) => ({
      critic: judgeOf(task, checksDecide),
      lessons,
    }));
    for (const [at, task] of round.entries()) take(task, results[at]);
    start += size;
    wantedMistakes -= size;
  }
  return training;
}
