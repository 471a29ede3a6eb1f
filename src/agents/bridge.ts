import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { isRecord, parseJson } from "../core/codec.js";
import { messageOf, ReflexionError } from "../core/errors.js";
import { ANYTHING, checkFields, POSITIVE, TEXT } from "../core/rules.js";
import { followSignal, MAX_TIMER_MS } from "../core/signals.js";
import { toJson } from "../core/text.js";
import { redact } from "../system/secrets.js";
import { killTree } from "../system/shell.js";
import type { Environment, Observation } from "./play/world.js";

const KEPT_LOG_CHARS = 1500;
const MAX_LINE_CHARS = 16 * 1024 * 1024;

export interface BridgeOptions {
  rules?: string;
  cwd?: string;
  /** Besides this process's own variables. */
  env?: Record<string, string>;
  /** For one reset or step. Default 120. */
  timeoutSeconds?: number;
}

export interface BridgedEnvironment extends Environment {
  /** Ends the program. A later `reset` starts it again. */
  close(): void;
}

type Answer = Observation | { error: string };

/** Lines that are no answer, such as an engine's logging, are passed over. */
function readAnswer(line: string): Answer | undefined {
  const value = parseJson(line);
  return isRecord(value) && typeof (value.error ?? value.text) === "string"
    ? (value as Answer)
    : undefined;
}

/**
 * An environment in another process, which starts at the first `reset`. It reads `{"type":"reset"}`
 * and `{"type":"step","action":…}`, one a line, and writes an `Observation` or `{"error":…}` for each.
 */
export function bridge(
  program: string,
  args: readonly string[] = [],
  options: BridgeOptions = {},
): BridgedEnvironment {
  checkFields(options, { rules: TEXT, cwd: TEXT, env: ANYTHING, timeoutSeconds: POSITIVE });
  const { rules, cwd, env, timeoutSeconds = 120 } = options;
  let child: ChildProcessWithoutNullStreams | undefined;
  let deliver: ((answer: Answer) => void) | undefined;

  const close = (): void => {
    if (child) killTree(child);
    child = undefined;
  };
  const fail = (error: string): void => {
    close();
    deliver?.({ error });
  };

  const start = (): ChildProcessWithoutNullStreams => {
    const started = spawn(program, args, {
      cwd,
      env: { ...process.env, ...env },
      detached: process.platform !== "win32",
    });
    const ended = (why: string): unknown => child === started && fail(why);
    let log = "";
    let partial = "";
    started.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() as string;
      if (partial.length > MAX_LINE_CHARS) ended("It wrote a line of more than 16 MB.");
      for (const answer of lines.map(readAnswer))
        if (answer && child === started) deliver?.(answer);
    });
    started.stderr.setEncoding("utf8").on("data", (text: string) => {
      log = (log + text).slice(-KEPT_LOG_CHARS);
    });
    started.stdin.on("error", () => {}); // the exit handler reports the cause
    started.on("error", (error) =>
      ended(`It could not be started: ${messageOf(error)}. Install it, or correct its path.`),
    );
    started.on("close", (code, signal) =>
      ended(`It ended with ${signal ?? `exit status ${code}`}. ${log}`.trim()),
    );
    // While it is idle it does not keep this process alive.
    for (const handle of [started, started.stdin, started.stdout, started.stderr])
      (handle as Socket | undefined)?.unref?.();
    return started;
  };

  const request = async (message: object, signal: AbortSignal): Promise<Observation> => {
    signal.throwIfAborted();
    if (deliver)
      throw new ReflexionError("role", "Two runs are using one environment. Give each its own.");
    const tooSlow = `It did not answer within ${timeoutSeconds} s. It must flush its output after each line.`;
    const timer = setTimeout(fail, Math.min(timeoutSeconds * 1000, MAX_TIMER_MS), tooSlow);
    const unfollow = followSignal(signal, () => fail("It was stopped."));
    const answer = await new Promise<Answer>((resolve) => {
      deliver = resolve;
      if (child) child.stdin.write(`${toJson(message)}\n`);
      else fail("It is not running, and needs a reset.");
    });
    deliver = undefined;
    clearTimeout(timer);
    unfollow();
    signal.throwIfAborted();
    if (!("error" in answer && answer.error)) return answer as Observation;
    throw new ReflexionError(
      "role",
      redact(`The environment (${program}) failed. ${answer.error}`),
    );
  };

  return {
    rules,
    close,
    reset({ signal }) {
      child ??= start();
      return request({ type: "reset" }, signal);
    },
    step: (action, { signal }) => request({ type: "step", action }, signal),
  };
}
