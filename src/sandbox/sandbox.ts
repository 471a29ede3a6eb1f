import { randomUUID } from "node:crypto";
import { parseJson } from "../core/codec.js";
import type { Limits, Program } from "./isolation.js";
import { Pool } from "./pool.js";
import { type Breach, Worker } from "./worker.js";

export interface SandboxOutcome<Message> {
  /** False if the program ended before it could take the job. */
  started: boolean;
  /** What the program reported under the job's secret. Printed text cannot pose as this. */
  messages: Message[];
  /** Everything else that it printed. */
  printed: string;
  /** The limit for which it was stopped. */
  breach?: Breach;
}

const pools = new Map<string, Pool>();

process.once("exit", () => {
  for (const pool of pools.values()) pool.discard();
});

function poolFor(program: Program, limits: Limits): Pool | undefined {
  if (!program.reusable) return undefined;
  const key = JSON.stringify([program, limits]);
  if (!pools.has(key)) pools.set(key, new Pool());
  return pools.get(key);
}

/**
 * Runs one job in a clean sandbox. The job is given a random `secret`, and only lines that start
 * with it, followed by JSON, count as messages. Rejects only on abort.
 */
export async function runSandboxed<Message>(
  program: Program,
  job: object,
  limits: Limits,
  signal: AbortSignal,
): Promise<SandboxOutcome<Message>> {
  signal.throwIfAborted();
  const pool = poolFor(program, limits);
  let worker = await pool?.take(signal);
  let isKept = false;
  try {
    if (!worker) {
      const startedAt = performance.now();
      worker = new Worker(program, limits);
      const { ready, printed, errors, breach } = await worker.start(signal);
      if (!ready) return { started: false, messages: [], printed: printed + errors, breach };
      pool?.noteStart(performance.now() - startedAt);
    }
    const secret = randomUUID();
    const { ready, printed, errors, breach } = await worker.perform({ secret, ...job }, signal);
    isKept = ready && pool !== undefined;
    const { messages, rest } = messagesIn<Message>(printed, secret);
    return { started: true, messages, printed: rest + errors, breach };
  } finally {
    if (!isKept) worker?.stop();
    pool?.giveBack(isKept ? worker : undefined);
  }
}

function messagesIn<Message>(
  printed: string,
  secret: string,
): { messages: Message[]; rest: string } {
  const messages: Message[] = [];
  const messageLine = new RegExp(`\\n${secret}([^\\n]*)\\n`, "g");
  const rest = printed.replace(messageLine, (_line, json: string) => {
    // A line that other output has garbled is ignored.
    const message = parseJson(json);
    if (message !== undefined) messages.push(message as Message);
    return "";
  });
  return { messages, rest };
}
