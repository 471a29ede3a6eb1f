import { followSignal, MAX_TIMER_MS } from "../core/signals.js";
import type { Worker } from "./worker.js";

/** Long enough for a model to write the next candidate. */
const IDLE_MS = 60_000;

/**
 * The workers of one reusable program. A start can take as long as hundreds of jobs, so jobs take
 * turns at the first worker until they have waited as long as it took to start.
 */
export class Pool {
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private readonly waiting = new Set<() => void>();
  private busy = 0;
  private patienceMs = Number.POSITIVE_INFINITY;

  /** An idle worker, or else undefined: the caller starts one. `giveBack` must follow either. */
  async take(signal: AbortSignal): Promise<Worker | undefined> {
    for (;;) {
      signal.throwIfAborted();
      for (const worker of this.idle.keys()) if (worker.ended) this.remove(worker);
      const [worker] = this.idle.keys();
      if (worker || this.busy === 0 || this.patienceMs <= 0) {
        this.busy++;
        return worker && this.remove(worker);
      }
      await this.wait(signal);
    }
  }

  noteStart(ms: number): void {
    if (this.patienceMs === Number.POSITIVE_INFINITY) this.patienceMs = ms;
    this.wake();
  }

  /** With a worker that can take another job, if there is one. */
  giveBack(worker?: Worker): void {
    this.busy--;
    if (worker) {
      this.idle.set(worker, setTimeout(() => this.remove(worker).stop(), IDLE_MS).unref());
      worker.release();
    }
    this.wake();
  }

  discard(): void {
    for (const worker of this.idle.keys()) this.remove(worker).discard();
  }

  private remove(worker: Worker): Worker {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    return worker;
  }

  private wake(): void {
    for (const resolve of this.waiting) resolve();
    this.waiting.clear();
  }

  private async wait(signal: AbortSignal): Promise<void> {
    const endsAt = performance.now() + this.patienceMs;
    const woken = new Promise<void>((resolve) => this.waiting.add(resolve));
    const timer = setTimeout(() => this.wake(), Math.min(this.patienceMs, MAX_TIMER_MS));
    const unfollow = followSignal(signal, () => this.wake());
    await woken;
    clearTimeout(timer);
    unfollow();
    // Waits that overlap count once.
    this.patienceMs = Math.min(this.patienceMs, endsAt - performance.now());
  }
}
