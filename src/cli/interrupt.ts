import { followSignal } from "../core/signals.js";
import { outputFailed } from "./delivery.js";
import { EXIT } from "./exit.js";

/** The first signal, or a failed write, aborts the work, which then reports. A second signal ends the process. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let firstAt = 0;
  const onSignal = (): void => {
    firstAt ||= Date.now();
    // npm and similar wrappers pass on the Ctrl-C that we have already had.
    if (Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
    controller.abort();
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, onSignal);
  const unfollow = followSignal(outputFailed, () => controller.abort());
  try {
    return await work(controller.signal);
  } finally {
    unfollow();
    if (!firstAt) for (const signal of signals) process.off(signal, onSignal);
  }
}
