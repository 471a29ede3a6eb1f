// The server's side of the review page. A decision is stored at once, and counts a little later.
import { hasCode, messageOf, usageError } from "../core/errors.js";
import type { Example } from "../core/examples.js";
import { omit } from "../core/options.js";
import { openRequest } from "../core/review.js";
import { exampleTask } from "../memory/examples/example.js";
import { scopedExamples } from "../memory/examples/scoped-examples.js";
import { lessonSettings } from "../memory/options.js";
import { describeTask, isChat } from "../prompts/chat.js";
import { checkReview } from "../review/check.js";
import { askingStart, waitingTaskOf } from "../review/list.js";
import { review } from "../review/review.js";
import { type FinishedRun, finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";
import { shownFiles } from "./files.js";
import { type Choice, type Hand, type ReviewTask, type Take, UNDO_MS } from "./protocol.js";

/** A page renews its holds well within this, also from a tab in the background. */
const HOLD_MS = 120_000;
/** The one that is shown, and those that are ready behind it. */
const HAND = 4;
const LIKE_EXAMPLES = 4;

/** Those that the run was shown or, if there were none then, the nearest by now. */
async function examplesFor(store: Store, run: FinishedRun): Promise<readonly Example[]> {
  const start = askingStart(run);
  const recalled = run.events.filter((event) => event.type === "examples-recalled");
  const shown = recalled
    .find(({ runId }) => runId === start.runId)
    ?.examples.filter(({ isStanding }) => !isStanding);
  if (shown?.length) return shown.slice(0, LIKE_EXAMPLES);
  const owner = { scope: run.owner.scope, program: start.program };
  const quiet = (): void => {};
  const controls = { signal: new AbortController().signal, onNotice: quiet, onProgress: quiet };
  const caller = { controls, notice: quiet, random: async () => 1 };
  return scopedExamples(store, lessonSettings(owner)).recall(
    exampleTask(start, owner),
    LIKE_EXAMPLES,
    caller,
  );
}

async function reviewTask(store: Store, runId: string): Promise<ReviewTask | undefined> {
  const run = finishedRun(await store.runs.get(runId));
  const waits = run && waitingTaskOf(run);
  if (!run || !waits) return undefined;
  const [start, request] = [askingStart(run), openRequest(run.events)?.value];
  return {
    ...waits,
    task: isChat(waits.task) ? describeTask(waits.task) : waits.task,
    instructions: start.instructions,
    schema: request?.call ? undefined : start.schema,
    tool: request?.call?.tool,
    canCorrect: !request?.hasState,
    canAccept:
      request !== undefined ||
      (waits.output !== null && !run.result.trials.at((waits.trial ?? 0) - 1)?.failure),
    files: shownFiles(runId, start),
    examples: await examplesFor(store, run),
  };
}

export class Desk {
  /** What became of a reviewer's decisions after they were stored, if that was not as meant. */
  private readonly problems = new Map<string, string[]>();
  private readonly reviewers = new Set<string>();
  private settling: Promise<void> = Promise.resolve();

  /** `goOn` is told of each run that was answered and has more to do. */
  constructor(private readonly goOn: (runId: string) => void) {}

  async take(
    store: Store,
    { reviewer, holding, skipped, scope, program, isLeaving }: Take,
  ): Promise<Hand> {
    const decided = new Set((await store.holds.decided()).map(({ runId }) => runId));
    const due = (await store.assessments.waiting({ scope, program })).filter(
      (id) => !decided.has(id),
    );
    const [isDue, isSkipped] = [new Set(due), new Set(skipped)];
    // What the page has comes first, so that no task is taken from under the reviewer's hands.
    const wanted = new Set([
      ...holding.filter((id) => isDue.has(id)),
      ...due.filter((id) => !isSkipped.has(id)),
    ]);
    const tasks: ReviewTask[] = [];
    for (let count = due.length; ; ) {
      const held = await store.holds.take(
        reviewer,
        [...wanted],
        isLeaving ? 0 : HAND,
        Date.now() + HOLD_MS,
      );
      for (const runId of held) {
        if (holding.includes(runId) || tasks.some((task) => task.runId === runId)) continue;
        const task = await reviewTask(store, runId);
        if (task && (program ?? task.program) === task.program) tasks.push(task);
        else count -= Number(wanted.delete(runId));
      }
      if (!held.every((runId) => wanted.has(runId))) continue;
      const problems = this.problems.get(reviewer) ?? [];
      this.problems.delete(reviewer);
      return { held, tasks, waiting: count, problems };
    }
  }

  /** Throws if the decision could not count. */
  async decide(store: Store, { reviewer, runId, ...decision }: Choice): Promise<void> {
    this.reviewers.add(reviewer);
    await checkReview(runId, { ...decision, store });
    if (!(await store.holds.decide(reviewer, runId, decision, Date.now() + UNDO_MS)))
      throw usageError(
        `Another reviewer has just decided run ${runId}, and the first review stands.`,
      );
  }

  async undo(store: Store, { reviewer, runId }: Pick<Choice, "reviewer" | "runId">): Promise<void> {
    if (!(await store.holds.undo(reviewer, runId, Date.now() + HOLD_MS)))
      throw usageError(
        "That decision counts by now. To take back what it taught, retire its example.",
      );
  }

  /** Has the decisions count that are due, whichever server took them. When it `closes`, all of its own are. */
  settle(store: Store, closes = false): Promise<void> {
    const work = async (): Promise<void> => {
      for (const { runId, reviewer, due, decision } of await store.holds.decided()) {
        const isDue = due <= Date.now() || (closes && this.reviewers.has(reviewer));
        if (!isDue || (await store.runs.get(runId))?.status === "running") continue;
        try {
          const done = await review(runId, {
            ...omit(decision as Choice, "reviewer", "runId"),
            store,
          });
          if (done.wasWaiting && !done.result) this.goOn(runId);
        } catch (error) {
          if (!hasCode(error, "usage")) throw error;
          this.problems.set(reviewer, [...(this.problems.get(reviewer) ?? []), messageOf(error)]);
        }
        await store.holds.remove(runId);
      }
    };
    this.settling = this.settling.then(work, work);
    return this.settling;
  }
}
