/** The longest delay that `setTimeout` keeps. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Node warns of a leak at the eleventh listener of a signal. Other runtimes have no such limit. */
export function allowManyListeners(signal: AbortSignal): void {
  globalThis.process?.getBuiltinModule?.("events")?.setMaxListeners(0, signal);
}

/** Rejects with the signal's reason as soon as it fires. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  let unfollow: () => void;
  return new Promise<void>((resolve, reject) => {
    timer = setTimeout(resolve, ms);
    unfollow = followSignal(signal, () => reject(signal.reason));
  }).finally(() => {
    clearTimeout(timer);
    unfollow();
  });
}

/** Calls `onAbort` when the signal fires, or now if it has. Returns the way to stop following. */
export function followSignal(signal: AbortSignal, onAbort: () => void): () => void {
  if (signal.aborted) onAbort();
  allowManyListeners(signal); // one signal may serve many runs
  signal.addEventListener("abort", onAbort);
  return () => signal.removeEventListener("abort", onAbort);
}
