import type { ModelControls, TokenCounts } from "../core/model.js";
import { MAX_TIMER_MS, sleep } from "../core/signals.js";
import { ProviderError } from "./failure.js";

const MAX_RETRIES = 3;
/** Fewer than other retries, as a call that timed out may still have been billed. */
const MAX_TIMEOUTS = 2;
const MAX_WAIT_MS = 60_000;
/** Without a timeout from the user, a call ends after this long with no data from the provider. */
const SILENCE_SECONDS = 120;
export const LONGEST_CALL_SECONDS = 1800;

/** One try of a call. */
export interface Try {
  /** Fires on abort and on timeout. */
  signal: AbortSignal;
  /** Call when data arrives: it restarts the silence timer. */
  alive(): void;
  /** Call while the request is queued at the server: it restarts both timers. */
  queued(): void;
  /** Stops the call's clock while other calls have the model. Gives the way to start it again. */
  pause(): () => void;
  onText(text: string): void;
  onThinking(text: string): void;
  /** Call as soon as the provider gives counts, so that a try which then fails is charged by them. */
  onUsage(counts: TokenCounts): void;
}

interface Timer {
  restart(): void;
  pause(): () => void;
  stop(): void;
}

function startTimer(ms: number, onTime: () => void): Timer {
  let timer: ReturnType<typeof setTimeout> | undefined = setTimeout(onTime, ms);
  let dueAt = performance.now() + ms;
  const runFor = (leftMs: number): void => {
    clearTimeout(timer);
    dueAt = performance.now() + leftMs;
    if (timer && leftMs <= 0) onTime();
    else timer &&= setTimeout(onTime, leftMs);
  };
  return {
    restart: () => runFor(ms),
    pause() {
      const leftMs = dueAt - performance.now();
      clearTimeout(timer);
      return () => runFor(leftMs);
    },
    stop() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

/** Runs `work` under the call's timeout. `silent` turns off the silence timer. */
export async function withTimeout<T>(
  id: string,
  controls: ModelControls,
  work: (attempt: Try) => Promise<T>,
  silent = false,
): Promise<T> {
  const { signal, timeoutSeconds } = controls;
  signal.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort(signal.reason);
  const timer = (seconds: number, what: string): Timer =>
    startTimer(Math.min(seconds * 1000, MAX_TIMER_MS), () => {
      const message = `${id} ${what} ${seconds} s. If it is only slow, raise --timeout (library: timeoutSeconds).`;
      controller.abort(
        new ProviderError(message, { code: "timeout", retryable: true, billed: true }),
      );
    });
  const total = timer(timeoutSeconds ?? LONGEST_CALL_SECONDS, "did not finish within");
  const silence = timeoutSeconds || silent ? undefined : timer(SILENCE_SECONDS, "was silent for");
  let written = "";
  let counts: TokenCounts | undefined;
  const passOn =
    (listener?: (text: string) => void) =>
    (text: string): void => {
      if (!text || controller.signal.aborted) return;
      written += text;
      listener?.(text);
    };
  signal.addEventListener("abort", abort);
  try {
    return await new Promise<T>((resolve, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
      work({
        signal: controller.signal,
        alive: () => silence?.restart(),
        queued: () => [silence?.restart(), total.restart()],
        pause: total.pause,
        onText: passOn(controls.onText),
        onThinking: passOn(controls.onThinking),
        onUsage(given) {
          counts = given;
        },
      }).then(resolve, reject);
    });
  } catch (error) {
    if (written || counts || (error instanceof ProviderError && error.details.billed))
      controls.onFailedTry?.({ ...counts, text: written });
    throw error;
  } finally {
    total.stop();
    silence?.stop();
    signal.removeEventListener("abort", abort);
  }
}

/** By provider: the time before which it asked for no more calls. */
const heldUntil = new Map<string, number>();

async function waitForProvider(provider: string, signal: AbortSignal): Promise<void> {
  for (let until = heldUntil.get(provider); until; until = heldUntil.get(provider)) {
    const leftMs = until - performance.now();
    if (leftMs <= 0) heldUntil.delete(provider);
    // Spread out, or the calls that waited would all be refused together again.
    else await sleep(leftMs * (1 + Math.random() / 4), signal);
  }
}

/** Makes the function through which one remote model's calls are timed and retried. */
export function retrier(
  id: string,
  /** Names the server, whose rate limit all its models and runs share. */
  provider: string = id.replace(/:.*/, ""),
): <T>(controls: ModelControls, work: (attempt: Try) => Promise<T>) => Promise<T> {
  let hasAnswered = false;
  return async (controls, work) => {
    for (let retries = 0, timeouts = 0; ; retries++) {
      if (heldUntil.has(provider)) await waitForProvider(provider, controls.signal);
      try {
        const reply = await withTimeout(id, controls, work);
        hasAnswered = true;
        return reply;
      } catch (error) {
        controls.signal.throwIfAborted();
        if (!(error instanceof ProviderError)) throw error;
        const { retryable, unreachable, rateLimited, waitMs = backoff(retries) } = error.details;
        if (!retryable || (unreachable && !hasAnswered)) throw error;
        if (error.code === "timeout" && ++timeouts === MAX_TIMEOUTS) throw error;
        if (waitMs > MAX_WAIT_MS) {
          const wait = `It asks for a wait of ${Math.ceil(waitMs / 1000)} s: try again then.`;
          throw new ProviderError(`${error.message} ${wait}`);
        }
        if (rateLimited)
          heldUntil.set(
            provider,
            Math.max(heldUntil.get(provider) ?? 0, performance.now() + waitMs),
          );
        if (retries === MAX_RETRIES) {
          const message = `${error.message} Gave up after ${retries + 1} tries: try again later.`;
          throw new ProviderError(message, { code: error.code });
        }
        controls.onRetry?.(`${error.message} Trying again in ${(waitMs / 1000).toFixed(1)} s.`);
        await sleep(waitMs, controls.signal);
      }
    }
  };
}

function backoff(retries: number): number {
  return 500 * 2 ** retries * (1 - Math.random() / 4);
}
