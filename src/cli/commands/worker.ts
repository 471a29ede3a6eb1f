import type { Tools } from "../../agents/tools.js";
import type { Order } from "../../batch/dispatch.js";
import { openQueue } from "../../batch/queue.js";
import { runOrder } from "../../batch/run-order.js";
import { work } from "../../batch/work.js";
import type { Result } from "../../core/result.js";
import { detectModel } from "../../models/detect.js";
import { formatUsage } from "../../present/words.js";
import { shownStore } from "../../store/location.js";
import { OUTAGE_MS } from "../../store/postgres.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../system/secrets.js";
import { refusal } from "../../tasks/evaluate.js";
import { BATCH_OPTIONS } from "../../tasks/options.js";
import { StandingFault } from "../../tasks/standing-fault.js";
import {
  type BatchSettings,
  batchOptionsOf,
  mergeSettings,
  queueUrlOf,
} from "../batch-settings.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { readInputs } from "../inputs.js";
import { interruptible } from "../interrupt.js";
import { oneLine, printError } from "../print.js";
import { usingTools } from "../roles.js";
import { withStore } from "../stores.js";

type Perform = (
  order: Order<BatchSettings>,
  lease: number,
  signal: AbortSignal,
) => Promise<Result<unknown>>;

/** Whoever can write to the queue must not run commands here, so a check must be one that the worker names too. */
function performer(own: BatchSettings, store: Store, tools: Tools | undefined): Perform {
  let detected: string | undefined;
  return async (order, lease, signal) => {
    const { flags, inputs } = mergeSettings(own, order.settings);
    const foreign = flags.check?.find((line) => !own.flags.check?.includes(line));
    if (foreign !== undefined) {
      const message = `A worker refused the check \`${redact(foreign)}\`. Start the workers with the same --check, and run the batch again.`;
      return refusal(order.runId, "unjudged", message);
    }
    if (flags.agreeBy !== own.flags.agreeBy) {
      const message = `A worker refused the command \`${redact(`${flags.agreeBy}`)}\`. Start the workers with the same --agree-by, and run the batch again.`;
      return refusal(order.runId, "unjudged", message);
    }
    if (!flags.model) detected ??= (await detectModel()).model;
    flags.model ??= detected;
    return runOrder(order, { ...batchOptionsOf({ flags, inputs }, tools), store, signal }, lease);
  };
}

export async function worker(input: CommandInput): Promise<number> {
  const { flags } = input;
  const url = queueUrlOf(flags);
  const own = { flags, inputs: await readInputs(input) };
  const log = (line: string): unknown =>
    flags.quiet || process.stderr.write(`${oneLine(line, 500)}\n`);
  const { concurrency = BATCH_OPTIONS.concurrency.default } = flags;

  const serve = async (run: Perform, drain: AbortSignal): Promise<void> => {
    const queue = await openQueue<Order<BatchSettings>, Result<unknown>>(url);
    log(`Waiting for tasks in ${shownStore(url)}, ${concurrency} at a time.`);
    drain.addEventListener("abort", () =>
      log("Finishing the tasks under way. Another signal ends them."),
    );
    void queue.whenLost(OUTAGE_MS).then(() => {
      printError(
        `${shownStore(url)} has not answered for ${OUTAGE_MS / 1000} s. Start the worker again when it does.`,
      );
      // Nothing under way could be stored, and a silent connection cannot be closed in good order.
      process.exit(EXIT.error);
    });
    const fault = new StandingFault();
    const unfit = new AbortController();
    await work(queue, {
      concurrency,
      drain: AbortSignal.any([drain, unfit.signal]),
      async perform(order, lease, lost) {
        const result = await run(order, lease, lost).catch((error: unknown) =>
          refusal(order.runId, "usage", `${error}`),
        );
        fault.see(result);
        if (fault.found) unfit.abort();
        const why = result.stopReason === "error" ? ` · ${result.message}` : "";
        log(
          `${order.runId} ${lost.aborted ? "was taken over" : result.status} · ${formatUsage(result.usage)}${why}`,
        );
        return result;
      },
    }).finally(queue.close);
    if (fault.found) throw new Error(`This worker takes no more tasks: ${fault.found.message}`);
  };
  await withStore(
    flags,
    (store) =>
      usingTools(flags, (tools) =>
        interruptible((drain) => serve(performer(own, store, tools), drain)),
      ),
    true,
  );
  return EXIT.passed;
}
