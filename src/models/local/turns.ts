// The order in which the runtime is given work, for all models of this process.
import { setImmediate } from "node:timers/promises";

interface Turn {
  /** Set if the work is one token of this lane. */
  lane?: number;
  start(): Promise<void>;
}

let waiting: Turn[] = [];
let isRunning = false;

/**
 * Does `work` when its turn comes: alone or, if it is one token of a `lane`, in a batch with the
 * other lanes' tokens. Those go in the order of their lanes. In any other batch of several lanes,
 * llama.cpp reorders its results while they are being sampled, which garbles the replies.
 */
export function inTurn<T>(work: () => Promise<T>, lane?: number): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.push({ lane, start: () => (async () => work())().then(resolve, reject) });
    if (!isRunning) void runTurns();
  });
}

async function runTurns(): Promise<void> {
  isRunning = true;
  // The pause lets each lane that has just had a token ask for its next.
  for (await setImmediate(); waiting.length > 0; await setImmediate()) {
    const batch = new Set(
      waiting[0]?.lane === undefined
        ? waiting.slice(0, 1)
        : waiting.filter(({ lane }) => lane !== undefined),
    );
    waiting = waiting.filter((turn) => !batch.has(turn));
    const ordered = [...batch].sort((a, b) => (a.lane ?? 0) - (b.lane ?? 0));
    await Promise.all(ordered.map((turn) => turn.start()));
  }
  isRunning = false;
}
