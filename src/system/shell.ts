import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { MAX_TIMER_MS } from "../core/execution.js";

/** Kept of each end of a command's output. */
const KEPT_CHARS = 100_000;
/** How long to wait for output after the exit, when an escaped process holds the pipe open. */
const DRAIN_MS = 500;

export interface ProcessOptions {
  input?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  signal: AbortSignal;
}

export interface Finished {
  /** Null if a signal ended it. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  /** Both streams, in order of arrival; the middle of a flood is dropped. */
  output: string;
}

/** Ends a child that was spawned `detached`, and all that it started. */
export function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/pid", `${pid}`, "/T", "/F"]);
    else process.kill(-pid, "SIGKILL");
  } catch {
    // Already gone.
  }
}

/** Runs a shell command. Nothing in its process group outlives it. Rejects on abort. */
export function runShell(command: string, options: ProcessOptions): Promise<Finished> {
  const { input, cwd, env, timeoutSeconds, signal } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = spawn(command, { shell: true, cwd, env, detached: process.platform !== "win32" });
    let head = "";
    let tail = "";
    let dropped = false;
    let timedOut = false;
    const collect = (text: string): void => {
      if (head.length < KEPT_CHARS) head += text;
      else tail += text;
      if (tail.length < 2 * KEPT_CHARS) return;
      tail = tail.slice(-KEPT_CHARS);
      dropped = true;
    };
    const kill = (): void => killTree(child);
    let timer = setTimeout(
      () => {
        timedOut = true;
        kill();
      },
      Math.min(timeoutSeconds * 1000, MAX_TIMER_MS),
    );

    signal.addEventListener("abort", kill);
    const streams = [child.stdout, child.stderr];
    for (const stream of streams) stream.setEncoding("utf8").on("data", collect);
    child.stdin.on("error", () => {}).end(input); // a command need not read its input
    child.on("error", reject);
    child.on("exit", () => {
      kill();
      clearTimeout(timer);
      timer = setTimeout(() => {
        for (const stream of streams) stream.destroy();
      }, DRAIN_MS);
    });
    child.on("close", (exitCode, killedBy) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", kill);
      if (signal.aborted) return reject(signal.reason);
      const output = head + (dropped ? "\n[…]\n" : "") + tail;
      resolve({ exitCode, signal: killedBy, timedOut, output });
    });
  });
}
