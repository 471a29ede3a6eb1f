import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { followSignal, MAX_TIMER_MS } from "../core/signals.js";
import { killTree } from "../system/shell.js";
import { bubblewrapCommand, SCRATCH } from "./bubblewrap.js";
import { footprintOf } from "./footprint.js";
import { type Limits, type Program, READY } from "./isolation.js";
import { restrictedCommand } from "./restricted.js";

/** The time allowed for compiling or loading an interpreter, apart from a job's own timeout. */
const START_SECONDS = 120;
const MAX_OUTPUT_CHARS = 8 * 2 ** 20;
const MAX_PROCESSES = 64;
const WATCH_MS = 50;
const DRAIN_MS = 200;

export type Breach = "time" | "memory" | "output" | "processes";

/** What a program did until it was ready, ended, or was stopped. */
interface PhaseResult {
  ready: boolean;
  /** Its standard output and standard error. */
  printed: string;
  errors: string;
  breach?: Breach;
}

/** One sandboxed process. */
export class Worker {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly marker: string;
  private readonly folder: string | undefined;
  private printed = "";
  private errors = "";
  private tail = "";
  private breach: Breach | undefined;
  private settle: ((ready: boolean) => void) | undefined;
  ended = false;

  constructor(
    program: Program,
    private readonly limits: Limits,
  ) {
    const { isolation } = program;
    const token = randomUUID();
    this.marker = `\n${READY}${token}\n`;
    const folder =
      isolation === "bubblewrap"
        ? undefined
        : realpathSync(mkdtempSync(join(tmpdir(), "reflexion-")));
    const [file = "", ...args] = commandOf(program, folder, limits);
    const home = folder ?? SCRATCH;
    // The environment is not inherited, so that no API key reaches the code.
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      TMPDIR: home,
      LANG: "C.UTF-8",
      REFLEXION_TOKEN: token,
      ...program.env,
    };
    const child = spawn(file, args, { cwd: folder, env, detached: process.platform !== "win32" });
    this.child = child;
    this.folder = folder;

    child.stdin.on("error", () => {}).write(program.preamble ?? "");
    child.stdout.setEncoding("utf8").on("data", (text: string) => this.onPrinted(text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (this.admits(text)) this.errors += text;
    });
    child.on("error", (error) => {
      this.errors += error.message;
    });
    child.on("exit", () => {
      killTree(child);
      // A process that left the group may hold the pipes open.
      setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], DRAIN_MS).unref();
    });
    child.on("close", () => {
      this.ended = true;
      this.discard();
      this.settle?.(false);
    });
  }

  private admits(text: string): boolean {
    if (this.printed.length + this.errors.length + text.length <= MAX_OUTPUT_CHARS) return true;
    this.stop("output");
    return false;
  }

  private onPrinted(text: string): void {
    if (!this.admits(text)) return;
    this.printed += text;
    this.tail = (this.tail + text).slice(-this.marker.length);
    if (this.tail !== this.marker || this.breach) return;
    this.printed = this.printed.slice(0, -this.marker.length);
    this.tail = "";
    this.settle?.(true);
  }

  stop(breach?: Breach): void {
    this.breach ??= breach;
    if (this.child.exitCode === null && this.child.signalCode === null) killTree(this.child);
  }

  /** Stops it and removes its folder, with no wait. */
  discard(): void {
    if (!this.ended) this.stop();
    try {
      if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // The code made it undeletable; the system's own clean-up will get it.
    }
  }

  start(signal: AbortSignal): Promise<PhaseResult> {
    return this.watch(START_SECONDS, signal);
  }

  perform(job: unknown, signal: AbortSignal): Promise<PhaseResult> {
    this.child.stdin.write(`${JSON.stringify(job)}\n`);
    return this.watch(this.limits.timeoutSeconds, signal);
  }

  private async watch(seconds: number, signal: AbortSignal): Promise<PhaseResult> {
    const timer = setTimeout(() => this.stop("time"), Math.min(seconds * 1000, MAX_TIMER_MS));
    const watcher = setInterval(async () => {
      const { memoryMb, processes } = await footprintOf(this.child.pid ?? 0);
      if (processes > MAX_PROCESSES) this.stop("processes");
      else if (memoryMb > this.limits.memoryMb) this.stop("memory");
    }, WATCH_MS);
    const unfollow = followSignal(signal, () => this.stop());
    const ready = await new Promise<boolean>((resolve) => {
      this.settle = resolve;
      if (this.ended) resolve(false);
    });
    clearTimeout(timer);
    clearInterval(watcher);
    unfollow();
    signal.throwIfAborted();
    const { printed, errors, breach } = this;
    this.printed = "";
    this.errors = "";
    return { ready, printed, errors, breach };
  }

  /** From now on only a job's own timers keep this process alive. */
  release(): void {
    const { child } = this;
    for (const handle of [child, ...([child.stdin, child.stdout, child.stderr] as Socket[])])
      handle.unref();
  }
}

function commandOf(program: Program, folder: string | undefined, limits: Limits): string[] {
  if (folder === undefined) return bubblewrapCommand(program, limits.memoryMb);
  const command =
    program.isolation === "restricted"
      ? restrictedCommand(program, folder, limits.memoryMb)
      : program.command;
  if (process.platform === "win32") return command;
  // So that an endless loop or file also ends if we are killed first. Files are in 512-byte blocks.
  const ulimit = `ulimit -t ${Math.ceil(limits.timeoutSeconds) + START_SECONDS}; ulimit -f 262144; ulimit -c 0`;
  return ["/bin/sh", "-c", `${ulimit}; exec "$@"`, "sh", ...command];
}
