import { randomUUID } from "node:crypto";
import { parseJson } from "../core/codec.js";
import type { Limits, Program } from "./isolation.js";
import { type Breach, Worker } from "./worker.js";

const IDLE_MS = 5000;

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

const idle = new Set<{ key: string; worker: Worker; timer: NodeJS.Timeout }>();

function takeIdle(key: string): Worker | undefined {
  for (const entry of idle) {
    if (entry.key !== key || entry.worker.ended) continue;
    idle.delete(entry);
    clearTimeout(entry.timer);
    return entry.worker;
  }
  return undefined;
}

function keepIdle(key: string, worker: Worker): void {
  const expire = (): void => {
    idle.delete(entry);
    worker.stop();
  };
  const entry = { key, worker, timer: setTimeout(expire, IDLE_MS).unref() };
  idle.add(entry);
  worker.release();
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
  const key = program.reusable ? JSON.stringify([program, limits]) : "";
  let worker = takeIdle(key);
  if (!worker) {
    worker = new Worker(program, limits);
    const { ready, printed, errors, breach } = await worker.start(signal);
    if (!ready) return { started: false, messages: [], printed: printed + errors, breach };
  }

  const secret = randomUUID();
  const { ready, printed, errors, breach } = await worker.perform({ secret, ...job }, signal);
  if (ready && program.reusable) keepIdle(key, worker);
  else worker.stop();

  const messages: Message[] = [];
  const messageLine = new RegExp(`\\n${secret}([^\\n]*)\\n`, "g");
  const rest = printed.replace(messageLine, (_line, json: string) => {
    // A line that other output has garbled is ignored.
    const message = parseJson(json);
    if (message !== undefined) messages.push(message as Message);
    return "";
  });
  return { started: true, messages, printed: rest + errors, breach };
}
