import { createHash } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineCritic } from "../core/critic-traits.js";
import { ReflexionError, usageError } from "../core/errors.js";
import type { Context, Critic, Submission } from "../core/roles.js";
import { clip, toJson } from "../core/text.js";
import { type Judgement, unjudged } from "../core/verdict.js";
import { scriptsDigest } from "../system/scripts.js";
import { redact } from "../system/secrets.js";
import { type Finished, runShell } from "../system/shell.js";
import { printable } from "../system/terminal.js";
import type { AgreementOptions } from "./agreement.js";
import type { AnyCritic } from "./basic.js";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_FEEDBACK_CHARS = 6000;
/** Up to this length, what a command prints is its own key, as in stored votes. */
const MAX_KEY_CHARS = 200_000;
/** The shell could not run or find the command; 9009 is cmd.exe's word for it. */
const COULD_NOT_RUN = [126, 127, 9009];

export interface CommandOptions {
  cwd?: string;
  /** By default the run's, or else 120. */
  timeoutSeconds?: number;
  /** What `$REFLEXION_TASK` holds, in place of the run's task. */
  task?: unknown;
}

/**
 * A shell command as a check: exit 0 passes. It gets the output on standard input and in the file
 * `$REFLEXION_OUTPUT`, and the task as JSON in the file `$REFLEXION_TASK`; never in its text.
 * An attempt's trace, if it has one, is JSON in the file `$REFLEXION_TRACE`.
 *
 * @example
 * ```ts
 * import { command } from "reflexion-ts";
 *
 * const critic = command("sqlite3 -readonly shop.db", { timeoutSeconds: 10 });
 * ```
 */
export function command<Task = unknown, Output = unknown>(
  line: string,
  options: CommandOptions = {},
): Critic<Task, Output> {
  if (typeof line !== "string" || !line.trim()) {
    throw usageError("A check is empty, and would pass anything. Give it a shell command.");
  }
  const critic: AnyCritic = async (submission, context) =>
    judgementOf(line, await runOn(submission, line, options, context));
  return defineCritic(critic, {
    basis: "check",
    identity: ["command", line],
    version: () => scriptsDigest(line, options.cwd),
  });
}

/** For `agreement`: all that a command prints on standard output for an output, which it gets as a check does. Undefined if it fails. */
export function printedBy(line: string, options: CommandOptions = {}): AgreementOptions["key"] {
  return async (submission, context) => {
    const digest = createHash("sha256");
    let start = "";
    let isBlank = true;
    const hear = (text: string, bytes: Buffer): void => {
      digest.update(bytes);
      isBlank &&= !text.trim();
      if (start.length <= MAX_KEY_CHARS) start += text;
    };
    const { exitCode, timedOut, output, tidy } = await runOn(
      submission,
      line,
      options,
      context,
      hear,
    );
    const problem = couldNotRun(line, exitCode, printedIn(output), "command");
    if (problem) throw new ReflexionError("unjudged", problem);
    // Outputs for which it prints nothing would all agree.
    if (exitCode !== 0 || timedOut || isBlank) return undefined;
    const isShortText = start.length <= MAX_KEY_CHARS && !start.includes("\ufffd");
    return isShortText ? tidy(start).trim() : { sha256: digest.digest("hex") };
  };
}

/** Why a check's first program cannot be run, found without running it; undefined if it may be. */
export async function missingProgram(line: string): Promise<string | undefined> {
  const [, program] = /^\s*([\w./-]+)(?:\s[^|]*)?$/.exec(line) ?? [];
  if (!program || process.platform === "win32") return undefined;
  const test = program.includes("/") ? `test -x ${program}` : `command -v ${program}`;
  const { exitCode } = await runShell(test, {
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    signal: new AbortController().signal,
  });
  return exitCode === 0 ? undefined : couldNotRun(line, 127, `there is no program ${program}`);
}

async function runOn(
  { task, output, trace }: Submission<unknown, unknown>,
  line: string,
  options: CommandOptions,
  context: Context,
  onStdout?: (text: string, bytes: Buffer) => void,
): Promise<Finished & { timeoutSeconds: number; tidy(text: string): string }> {
  const folder = await mkdtemp(join(tmpdir(), "reflexion-"));
  try {
    const input = typeof output === "string" ? output : toJson(output, 2);
    const files = {
      REFLEXION_OUTPUT: join(folder, "output"),
      REFLEXION_TASK: join(folder, "task.json"),
      REFLEXION_TRACE: trace === undefined ? undefined : join(folder, "trace.json"),
    };
    await writeFile(files.REFLEXION_OUTPUT, input);
    await writeFile(files.REFLEXION_TASK, toJson(options.task ?? task));
    if (files.REFLEXION_TRACE) await writeFile(files.REFLEXION_TRACE, toJson(trace));
    const timeoutSeconds =
      options.timeoutSeconds ?? context.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    const env = { ...process.env, ...files };
    const { signal } = context;
    const { cwd } = options;
    const finished = await runShell(line, { input, cwd, env, timeoutSeconds, signal, onStdout });
    // The folder's random name would make one failure look new in each trial.
    const tidy = (text: string): string => text.replaceAll(join(folder, "/"), "");
    return { ...finished, output: tidy(finished.output), timeoutSeconds, tidy };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const printedIn = (output: string): string =>
  clip(redact(printable(output)).trim(), MAX_FEEDBACK_CHARS);

/** Why a command could not be run at all, with the remedy; undefined if it ran. */
export function couldNotRun(
  line: string,
  exitCode: number | null,
  printed: string,
  role = "check",
): string | undefined {
  if (!COULD_NOT_RUN.includes(exitCode ?? 0)) return undefined;
  const why = printed.replace(/\.$/, "") || `exit status ${exitCode}`;
  return `The ${role} \`${redact(line)}\` could not be run: ${why}. Install the command, make it executable, or correct its path.`;
}

function judgementOf(line: string, finished: Finished & { timeoutSeconds: number }): Judgement {
  const { exitCode, signal, timedOut, timeoutSeconds } = finished;
  if (exitCode === 0 && !timedOut) return true;
  const printed = printedIn(finished.output);
  const problem = couldNotRun(line, exitCode, printed);
  if (problem) return unjudged(problem);
  if (timedOut) {
    const feedback = `The check timed out after ${timeoutSeconds} s.\n${printed}`.trim();
    return { passed: false, feedback };
  }
  // The command's text stays out of the feedback: it may hold the expected answer.
  const ending = signal ? `was ended by ${signal}` : `failed with exit status ${exitCode}`;
  return { passed: false, feedback: printed || `The check ${ending}, and printed nothing.` };
}
