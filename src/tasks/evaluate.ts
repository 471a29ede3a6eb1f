// The one way in which a program is run over rows.
import { type Budget, NO_USAGE } from "../core/budget.js";
import { type ErrorCode, messageOf, ReflexionError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { SharedBudget } from "../core/meter.js";
import { valuesWhere } from "../core/options.js";
import { type Result, toResult } from "../core/result.js";
import { followSignal } from "../core/signals.js";
import { NODE_HOST } from "../host.js";
import { sharedDocuments } from "../run/brief.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../run/options.js";
import { type BatchMembership, runJob } from "../run/run-job.js";
import { solveJob } from "../run/solve-job.js";
import { visibleCritic } from "./critics.js";
import { inOrder } from "./in-order.js";
import { BATCH_OPTIONS, type BatchOptions } from "./options.js";
import type { Unreadable } from "./read.js";
import type { Row } from "./row.js";
import { StandingFault } from "./standing-fault.js";

type Options = SolveOptions<unknown, unknown>;

/** How the rows' runs belong together. */
export interface Plan<Task extends Row>
  extends Pick<BatchMembership, "sharedBudget" | "memoryFile"> {
  runIdOf(row: Task): string;
  /** They outrank the rest. By default the row is judged by its visible critic. */
  optionsFor?(row: Task): Options;
  /** As `performance.now()` gives it. By default it follows from `budget.seconds`. */
  deadline?: number;
}

export interface Evaluated<Task> {
  row: Task;
  result: Result<unknown>;
  /** An earlier call had finished its run. */
  isReplayed: boolean;
}

/** The id of a task's run among others. A task whose content changes is run anew. */
export function runIdOf(prefix: string, id: string | number, content: unknown): string {
  return `${prefix}/${`${id}`.slice(0, 80).replace(/\p{C}/gu, "")}.${hash([id, content]).slice(0, 8)}`;
}

/** All that a row's runs depend on. Stored runs are found by this value, so its form never changes. */
export const contentOf = ({ fields, documents, draft }: Row): unknown =>
  documents || draft !== undefined ? [fields, documents] : fields;

export const isShared = ({ tokens, usd }: Budget = {}): boolean =>
  tokens !== undefined || usd !== undefined;

export function sharedBudgetOf(ledgerId: string, budget: Budget = {}): SharedBudget | undefined {
  const { tokens, usd } = budget;
  return isShared(budget) ? new SharedBudget(ledgerId, { tokens, usd }) : undefined;
}

export const deadlineOf = ({ seconds }: Budget = {}): number | undefined =>
  seconds && performance.now() + 1000 * seconds;

/** The result of a task that could not be run. */
export function refusal(runId: string, errorCode: ErrorCode, message: string): Result<never> {
  return toResult(
    runId,
    { stopReason: "error", message, errorCode },
    { trials: [], lessons: [], usage: NO_USAGE },
  );
}

/** Those of a batch's options that each of its runs is given. */
export function runOptionsIn(options: object): Options {
  const own: Options = valuesWhere(options, SOLVE_OPTIONS, () => true);
  return own.documents ? { ...own, documents: sharedDocuments(own.documents) } : own;
}

/** `shared`, with what the row brings. */
export function withRow(
  { documents, draft }: Pick<Row, "documents" | "draft">,
  shared: Options,
): Options {
  return {
    ...shared,
    ...(documents && { documents: [...(shared.documents ?? []), ...documents] }),
    ...(draft !== undefined && { draft }),
  };
}

/** Never rejects. */
export function runTask(
  task: unknown,
  options: Options & { runId: string },
  membership: BatchMembership,
): Promise<Result<unknown>> {
  return runJob(solveJob, task, options, NODE_HOST, membership).catch((error: unknown) =>
    refusal(
      options.runId,
      error instanceof ReflexionError ? error.code : "journal",
      messageOf(error),
    ),
  );
}

/**
 * Runs each row, several at once, and yields in their order. A row that cannot be run gets an unjudged
 * result, and the rest go on, unless task after task meets one fault of the set-up.
 */
export async function* evaluate<Task extends Row, Given extends Task | Unreadable = Task>(
  rows: AsyncIterable<Given> | Iterable<Given>,
  options: BatchOptions<unknown>,
  plan: Plan<Task>,
): AsyncGenerator<Evaluated<Given>> {
  const { concurrency = BATCH_OPTIONS.concurrency.default } = options;
  const { sharedBudget, memoryFile, deadline = deadlineOf(options.budget) } = plan;
  const { optionsFor = (row: Row): Options => ({ critic: visibleCritic(row, options) }) } = plan;
  const shared = runOptionsIn(options);
  const controller = new AbortController();
  const unfollow = options.signal && followSignal(options.signal, () => controller.abort());
  const fault = new StandingFault();

  type Outcome = Omit<Evaluated<Given>, "row">;
  const start = async (row: Task, runId: string): Promise<Outcome> => {
    let isReplayed = false;
    if (fault.found) {
      const message = `Not started, as the tasks before it could not go on: ${fault.found.message}`;
      return { result: refusal(runId, fault.found.errorCode ?? "role", message), isReplayed };
    }
    const seconds = deadline && Math.max(1e-9, (deadline - performance.now()) / 1000);
    const budget = { trials: options.budget?.trials, seconds };
    const own = {
      ...withRow(row, shared),
      ...optionsFor(row),
      runId,
      budget,
      signal: controller.signal,
    };
    const onReplay = (): void => {
      isReplayed = true;
    };
    const result = await runTask(row.task, own, { sharedBudget, memoryFile, onReplay });
    if (!isReplayed) fault.see(result);
    return { result, isReplayed };
  };
  // A row that comes twice is one run, which must not be started while it is under way.
  const running = new Map<string, Promise<Outcome>>();
  const each = async (row: Given): Promise<Evaluated<Given>> => {
    if ("problem" in row)
      return { row, result: refusal("", "usage", row.problem), isReplayed: false };
    const runId = plan.runIdOf(row as Task);
    const run =
      running.get(runId) ??
      start(row as Task, runId).catch((error: unknown) => ({
        result: refusal(runId, "usage", messageOf(error)),
        isReplayed: false,
      }));
    running.set(runId, run);
    const outcome = await run;
    running.delete(runId);
    return { row, ...outcome };
  };
  try {
    yield* inOrder(rows, concurrency, each, controller);
  } finally {
    unfollow?.();
  }
}

/** For a score: a reply that cannot be read is the model's failure at the task, but any other error would skew it. */
export function requireFair(
  { where }: Row,
  { stopReason, errorCode = "role", message }: Result<unknown>,
): void {
  if (stopReason === "error" && errorCode !== "unreadable" && errorCode !== "context-overflow")
    throw new ReflexionError(errorCode, `${where}: ${message}`);
}
