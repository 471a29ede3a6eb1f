import type { Asked, Brief } from "./brief.js";
import { messageOf, RunStopped } from "./errors.js";
import type { EventOf } from "./events.js";
import type { Example } from "./examples.js";
import type { Lesson, RecalledLesson } from "./lessons.js";
import type { ActorInput, Memory, Outcome, Shorten } from "./roles.js";
import type { Step } from "./step.js";
import type { Trial } from "./trial.js";

function visible(lessons: readonly RecalledLesson[]): Lesson[] {
  return lessons.filter(({ withheld }) => !withheld).map(({ id, text }) => ({ id, text }));
}

/** Recalls and learns for one run. If the memory fails, the run says so and goes on without it. */
export class RunMemory<Task> {
  private readonly everRecalled = new Map<string, Outcome<Task>["lessons"][number]>();
  private recalled: readonly RecalledLesson[] = [];
  private given: Pick<EventOf<"examples-recalled">, "examples" | "instruction"> = { examples: [] };

  constructor(
    private readonly brief: Brief<Task>,
    private readonly memory: Memory<Task> | undefined,
    private readonly shorten: Shorten | undefined,
  ) {}

  private get asked(): Asked<Task> {
    const { documents, ...rest } = this.brief;
    return documents.length > 0 ? this.brief : rest;
  }

  /** What the next trial is shown. */
  get current(): Pick<ActorInput<Task, unknown>, "lessons" | "examples" | "instruction"> {
    const { instruction } = this.given;
    return { ...this.shown, lessons: visible(this.recalled), ...(instruction && { instruction }) };
  }

  /** What any trial was shown. */
  get shown(): { lessons: Lesson[]; examples?: Example[] } {
    const examples = this.given.examples.flatMap(({ withheld, ...shown }) =>
      withheld ? [] : shown,
    );
    const lessons = visible([...this.everRecalled.values()]);
    return { lessons, ...(examples.length > 0 && { examples }) };
  }

  async recallExamples(step: Step): Promise<void> {
    const { brief, memory } = this;
    const { journal, path } = step.frame;
    // A resumed run sees what it first saw: if it began without examples, it goes on without.
    const isDue =
      (memory?.recallExamples || memory?.instruction) && !journal.recorded(`${path}1/start`);
    if (!isDue && !journal.recorded(step.key)) return;
    this.given = await step.once(async () => {
      const event = { type: "examples-recalled", instruction: memory?.instruction } as const;
      try {
        const recall = (this.shorten && memory?.recallProcedures) ?? memory?.recallExamples;
        const examples = (await recall?.call(memory, brief, step)) ?? [];
        if (
          examples.every(({ id, task, output }) =>
            [id, task, output].every((part) => typeof part === "string"),
          )
        )
          return { ...event, examples };
        throw new Error("each example must be { id, task, output }.");
      } catch (error) {
        if (error instanceof RunStopped) throw error;
        step.notice(`Examples could not be recalled: ${messageOf(error)}`);
        return { ...event, examples: [] };
      }
    });
  }

  async recall(step: Step, feedback?: string): Promise<void> {
    const { memory, recalled } = this;
    const { trial } = step;
    // A resumed run sees what it first saw, also if it now has no memory.
    if (!memory && !step.frame.journal.recorded(step.key)) return;
    const { lessons } = await step.once(async () => {
      try {
        const found = (await memory?.recall({ ...this.asked, feedback, recalled }, step)) ?? [];
        if (found.every(({ id, text }) => typeof id === "string" && typeof text === "string")) {
          return { type: "lessons-recalled", trial, lessons: found };
        }
        throw new Error("each lesson must be { id, text }.");
      } catch (error) {
        if (error instanceof RunStopped) throw error;
        step.notice(`Lessons could not be recalled: ${messageOf(error)}`);
        return { type: "lessons-recalled", trial, lessons: [] };
      }
    });
    if (lessons.length === 0) return;
    // A lesson keeps the wording, the draw and the trial that it first had.
    this.recalled = lessons.map((lesson) => {
      const first = this.everRecalled.get(lesson.id) ?? { ...lesson, trial };
      this.everRecalled.set(lesson.id, first);
      const { trial: _, ...same } = first;
      return same;
    });
  }

  async learn(step: Step, trials: readonly Trial<unknown>[], escalatedTo?: string): Promise<void> {
    const { memory } = this;
    const { examples } = this.given;
    const { frame, key } = step;
    if (!memory?.learn || trials.length === 0 || frame.journal.recorded(key)) return;
    try {
      const outcome: Outcome<Task> = {
        ...this.asked,
        trials,
        lessons: [...this.everRecalled.values()],
        ...(examples.length > 0 && { examples }),
        ...(escalatedTo && { escalatedTo }),
        ...(this.shorten && { shorten: this.shorten }),
      };
      const lessons = await frame.guard(() => memory.learn?.(outcome, step));
      if (Array.isArray(lessons) && lessons.length > 0)
        await frame.record(key, { type: "lessons-learned", lessons });
    } catch (error) {
      step.notice(`No lesson was kept: ${messageOf(error)}`);
    }
  }
}
