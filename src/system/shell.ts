import {
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
  spawn,
  spawnSync,
} from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { MAX_TIMER_MS } from "../core/signals.js";

/** Kills the command's process group when descriptor 3 closes, as it does if we are killed. */
const LIFELINE = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$0" 3<&-';
/** How long to wait for output after the exit, when an escaped process holds the pipe open. */
const DRAIN_MS = 500;

interface ProcessOptions {
  input?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  /** How many characters to keep from the start of the output, and from its end. */
  keptChars?: number;
  signal: AbortSignal;
  /** Hears standard output as it comes. */
  onStdout?(text: string, bytes: Buffer): void;
}

export interface Finished {
  /** Null if a signal ended it. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  /** Both streams, in order of arrival; the middle of very long output is dropped. */
  output: string;
}

/** Ends a child that was spawned `detached`, and all that it started. */
export function killTree({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform === "win32")
    return void spawnSync("taskkill", ["/pid", `${pid}`, "/T", "/F"]);
  // Descendants that left its group can be found only while the child is alive.
  const descendants = exitCode === null && signalCode === null ? treeOf(pid) : [];
  for (const target of [-pid, ...descendants]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // Already gone.
    }
  }
}

/** A process and its descendants; off Linux, the process alone. */
export function treeOf(pid: number): number[] {
  const pids = [pid];
  for (const each of pids) {
    try {
      for (const thread of readdirSync(`/proc/${each}/task`)) {
        const children = readFileSync(`/proc/${each}/task/${thread}/children`, "utf8");
        pids.push(...(children.match(/\d+/g) ?? []).map(Number));
      }
    } catch {
      // It has just ended.
    }
  }
  return pids;
}

/** Runs a shell command. Nothing in its process group outlives it. Rejects on abort. */
export function runShell(command: string, options: ProcessOptions): Promise<Finished> {
  const { input, cwd, env, timeoutSeconds, signal, keptChars = 100_000 } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = (
      process.platform === "win32"
        ? spawn(command, { shell: true, cwd, env })
        : spawn("/bin/sh", ["-c", LIFELINE, command], {
            cwd,
            env,
            detached: true,
            stdio: ["pipe", "pipe", "pipe", "pipe"],
          })
    ) as ChildProcessWithoutNullStreams;
    let head = "";
    let tail = "";
    let dropped = false;
    let timedOut = false;
    const collect = (text: string): void => {
      if (head.length < keptChars) head += text;
      else tail += text;
      if (tail.length < 2 * keptChars) return;
      tail = tail.slice(-keptChars);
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
    for (const stream of streams) {
      const decoder = new StringDecoder();
      stream.on("data", (bytes: Buffer) => {
        const text = decoder.write(bytes);
        collect(text);
        if (stream === child.stdout) options.onStdout?.(text, bytes);
      });
    }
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
