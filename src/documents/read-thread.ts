import { Worker } from "node:worker_threads";
import { followSignal } from "../core/signals.js";
import type { ReadDocument } from "./read.js";

// Always the built file: a worker cannot load TypeScript when this module runs from source.
const SCRIPT = new URL("../../dist/documents/read-worker.js", import.meta.url);
const HEAP_MB = 2048;
const READ_SECONDS = 600;

type ReadOutcome = ReadDocument | { problem: string };

/** Reads files off the main thread, so that one that hangs or exhausts memory fails alone. */
export class ReadThread {
  private worker: Worker | undefined;

  async read(path: string, signal: AbortSignal, encoding?: string): Promise<ReadOutcome> {
    this.worker ??= new Worker(SCRIPT, {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    const { worker } = this;
    let timer: NodeJS.Timeout | undefined;
    let unfollow: (() => void) | undefined;
    const outcome = await new Promise<ReadOutcome>((resolve) => {
      const abandon = (problem: string): void => {
        void this.close();
        resolve({ problem });
      };
      const tooSlow = `reading it took over ${READ_SECONDS} s. Split it.`;
      timer = setTimeout(abandon, READ_SECONDS * 1000, tooSlow);
      unfollow = followSignal(signal, () => abandon("aborted"));
      worker.removeAllListeners("message").removeAllListeners("error");
      worker
        .on("message", resolve)
        .on("error", (error) =>
          abandon(`reading it failed (${error.message}). Split it, or save it again.`),
        );
      worker.postMessage([path, encoding]);
    });
    clearTimeout(timer);
    unfollow?.();
    signal.throwIfAborted();
    return outcome;
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}
