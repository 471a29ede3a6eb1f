// What waits for a person.
import { usageError } from "../core/errors.js";
import type { EventOf } from "../core/events.js";
import { returnedTrial } from "../core/result.js";
import { openRequest } from "../core/review.js";
import { ANYTHING, COUNT, checkFields, RUN_ID } from "../core/rules.js";
import type { Owner } from "../core/scope.js";
import { NODE_HOST } from "../host.js";
import { withResources } from "../run/run-job.js";
import { type FinishedRun, finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";

/** Whose runs, in which store. Without a scope or a program, they are those of all. */
export interface Reviewing extends Partial<Owner> {
  store: Store | string;
}

export interface WaitingOptions extends Reviewing {
  batchId?: string;
  limit?: number;
}

export interface WaitingTask extends Owner {
  runId: string;
  /** Give these two back with the decision, so that it cannot answer a later draft. */
  trial?: number;
  call?: string;
  /** The inputs. */
  task: unknown;
  /** The draft, or the input of the tool's call. Null if there is none. */
  output: unknown;
  confidence?: number;
  /** Why it waits, in words. */
  why: string;
}

export const REVIEWING_RULES = { store: ANYTHING, scope: RUN_ID, program: RUN_ID };

export function withReviewedStore<T>(
  { store }: Reviewing,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  if (!store) throw usageError("Reviews need the `store` that has the runs.");
  return withResources(NODE_HOST, async ({ useStore }) => work(await useStore(store)));
}

/** The start of the run that asks a person, which may be nested in this one. */
export function askingStart({ events, start }: FinishedRun): EventOf<"run-start"> {
  const { runId } = openRequest(events) ?? start;
  return (
    events.filter((event) => event.type === "run-start").findLast((each) => each.runId === runId) ??
    start
  );
}

/** Undefined if the run needs no person. Under `maxError`, one that failed needs one too. */
export function waitingTaskOf(run: FinishedRun): WaitingTask | undefined {
  const { result, owner, events } = run;
  const request = openRequest(events);
  const hasFailed = result.stopReason !== "waiting" && result.status !== "passed" && !result.review;
  if (!request && !(hasFailed && run.start.maxError !== undefined)) return undefined;
  const { task, inputs = task, program } = askingStart(run);
  const { verdict } = returnedTrial(result) ?? {};
  const fault = !request && verdict?.status === "failed" ? ` ${verdict.feedback}` : "";
  return {
    runId: result.runId,
    trial: request?.trial ?? result.bestTrial ?? undefined,
    ...(request?.value.call && { call: request.value.call.key }),
    scope: owner.scope,
    ...(program && { program }),
    task: inputs,
    output: request ? request.value.output : result.output,
    ...(result.confidence !== undefined && { confidence: result.confidence }),
    why: result.message + fault,
  };
}

/**
 * The runs that wait for a person, the most useful first: audits, then approvals, then the least sure.
 *
 * @example
 * ```ts
 * import { waiting } from "reflexion-ts";
 *
 * for (const { task, output, why } of await waiting({ store: ".reflexion", limit: 20 }))
 *   console.log(task, output, why);
 * ```
 */
export async function waiting(options: WaitingOptions): Promise<WaitingTask[]> {
  checkFields(options, { ...REVIEWING_RULES, batchId: RUN_ID, limit: COUNT });
  const { scope, program, batchId, limit = Number.POSITIVE_INFINITY } = options;
  return withReviewedStore(options, async (store) => {
    const tasks: WaitingTask[] = [];
    for (const runId of await store.assessments.waiting({ scope, program, batchId })) {
      const run = finishedRun(await store.runs.get(runId));
      const task = run && waitingTaskOf(run);
      const isMeant = [undefined, task?.program, run?.owner.program].includes(program);
      if (task && isMeant && tasks.push(task) >= limit) break;
    }
    return tasks;
  });
}
