// A judge is a program too: its task is a task with an output, and its answer a person's verdict.
import type { Asked } from "../../core/brief.js";
import { correctionAfter } from "../../core/correction.js";
import type { RunEvent } from "../../core/events.js";
import { type Example, PRECEDENTS } from "../../core/examples.js";
import type { Context } from "../../core/roles.js";
import type { Owner } from "../../core/scope.js";
import type { Trial } from "../../core/trial.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../system/secrets.js";
import { lessonSettings } from "../options.js";
import { type ExampleTask, exampleOutput, exampleTask, fits, newExample } from "./example.js";
import { type ScopedExamples, scopedExamples } from "./scoped-examples.js";

const SHOWN = 4;

interface Recalled {
  /** What the judge is asked, as its example would hold it. */
  task: ExampleTask;
  examples: Example[];
}

const examplesOfJudge = (store: Store, owner: Owner): ScopedExamples =>
  scopedExamples(store, lessonSettings({ ...owner, program: `${owner.program ?? ""}:judge` }));

/** Outside a program, only a judge with the same `criteria` is shown them. */
export async function recallPrecedents(
  store: Store,
  owner: Owner,
  asked: Asked<unknown> & { output: unknown; criteria: string },
  context: Context,
): Promise<Example[]> {
  const own = exampleTask(
    { ...asked, instructions: `${asked.instructions} ${asked.criteria}` },
    owner,
  );
  const task = { ...own, task: `${own.task}\nOutput: ${redact(exampleOutput(asked.output))}` };
  const recall = async (inner: Context): Promise<Recalled> => ({
    task,
    examples: await examplesOfJudge(store, owner).recall(task, SHOWN, inner),
  });
  return (await context.effect(PRECEDENTS, undefined, recall, PRECEDENTS)).examples;
}

/** Keeps a person's verdict on each trial that a judge had seen. `events` are the run's own. */
export async function keepPrecedents(
  store: Store,
  owner: Owner,
  runId: string,
  trials: readonly Trial<unknown>[],
  events: readonly RunEvent[],
): Promise<void> {
  for (const event of events) {
    if (event.type !== "effect" || event.kind !== PRECEDENTS) continue;
    const trial = trials[event.trial - 1];
    if (!trial || trial.verdict.status === "unjudged" || trial.verdict.basis !== "human") continue;
    const { status, feedback } = trial.verdict;
    const correction = correctionAfter([trial]);
    const why = correction ? `It should be: ${exampleOutput(correction.output)}` : feedback;
    const output = status === "passed" ? "Accepted." : redact(`Rejected. ${why}`);
    const examples = examplesOfJudge(store, owner);
    const { task } = event.value as Recalled;
    const example = newExample({ ...task, ...examples.index.owner, runId, output });
    if (fits(example)) await examples.keep(example);
  }
}
