import type { RunEvent } from "../core/events.js";
import type { Result } from "../core/result.js";
import { followSignal } from "../core/signals.js";
import type { Host, Job } from "./job.js";
import { runJob } from "./run-job.js";

/** A run's events, to be read once. Leaving the loop early aborts the run. */
export interface RunStream<Output = string, Rejected = Output>
  extends AsyncIterable<RunEvent<Output | Rejected>> {
  /** Settles whether or not the events are read. */
  result: Promise<Result<Output, Rejected>>;
}

/** As `runJob`, with the run's events as they happen. */
export function streamJob<Options extends { signal?: AbortSignal }, Outcome, Task>(
  job: Job<Options, Outcome, Task>,
  task: Task,
  options: Options,
  host: Host,
): RunStream<never> & { result: Promise<Outcome> } {
  const outer = options?.signal;
  const controller = new AbortController();
  const unfollow = outer && followSignal(outer, () => controller.abort());
  let pending: RunEvent[] = [];
  let wake: (() => void) | undefined;
  let settled = false;

  const listener = (event: RunEvent): void => {
    pending.push(event);
    wake?.();
  };
  const result = runJob(job, task, { ...options, signal: controller.signal }, host, { listener });
  const settle = (): void => {
    settled = true;
    unfollow?.();
    wake?.();
  };
  result.then(settle, settle);

  async function* events(): AsyncGenerator<RunEvent<never>, void> {
    while (!settled || pending.length > 0) {
      const batch = pending;
      pending = [];
      if (batch.length > 0) yield* batch as RunEvent<never>[];
      else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    await result;
  }

  return {
    result: result as never,
    [Symbol.asyncIterator]() {
      const reader = events();
      const leave = reader.return.bind(reader);
      // A generator that is waiting would hear of the leaving only at its next event.
      reader.return = (value) => {
        controller.abort();
        return leave(value);
      };
      return reader;
    },
  };
}
