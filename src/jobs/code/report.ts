import { clip } from "../../core/text.js";
import type { Limits } from "../../sandbox/isolation.js";
import type { SandboxOutcome } from "../../sandbox/sandbox.js";
import { printable } from "../../system/terminal.js";
import { cannotJudge } from "./toolchain.js";

const MAX_FAILURE_CHARS = 1500;

/** What a harness says as it goes. Only these, never an exit status or printed text, are evidence. */
export type HarnessMessage =
  /** How many tests there are, as soon as that is known. */
  | { total: number }
  /** The test that is starting. */
  | { begin: string }
  | { status: "passed" | "skipped" }
  | { status: "failed"; detail: string }
  /** The code could not be loaded, or the tests could not be set up on it. */
  | { error: string }
  /** The tests cannot be run, whatever the code. */
  | { unusable: string }
  /** The tests have assertions, and reached none. */
  | { nothingAsserted: true }
  | { end: true };

export interface Report {
  /** At least one test passed, none failed, and the harness ran to its end. */
  ok: boolean;
  passed: number;
  /** Without those that the tests themselves skipped. */
  total: number;
  /** One for each test that failed, and for whatever kept the rest from running. */
  failures: string[];
}

export function failedToLoad(error: string): Report {
  const failures = [clip(printable(error).trim(), 2 * MAX_FAILURE_CHARS)];
  return { ok: false, passed: 0, total: 1, failures };
}

export function breachWords(
  { breach }: SandboxOutcome<unknown>,
  limits: Limits,
): string | undefined {
  const words = {
    time: `Timed out after ${limits.timeoutSeconds} s`,
    memory: `Used more than ${limits.memoryMb} MB of memory`,
    output: "Printed too much",
    processes: "Started too many processes",
  };
  return breach && words[breach];
}

export function requireStarted(outcome: SandboxOutcome<unknown>): void {
  if (outcome.started) return;
  const said = clip(printable(outcome.printed).trim(), 600) || outcome.breach || "no reason given";
  throw cannotJudge(`The sandbox could not start (${said}). Run \`reflexion doctor\`.`);
}

export function toReport(outcome: SandboxOutcome<HarnessMessage>, limits: Limits): Report {
  requireStarted(outcome);
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const failures: string[] = [];
  let planned = 0;
  let running = "";
  let ended = false;
  let hasAsserted = true;
  for (const message of outcome.messages) {
    if ("unusable" in message) throw cannotJudge(`The tests cannot be run: ${message.unusable}`);
    if ("total" in message) planned = message.total;
    else if ("begin" in message) running = message.begin;
    else if ("end" in message) ended = true;
    else if ("nothingAsserted" in message) hasAsserted = false;
    else if ("error" in message) failures.push(message.error);
    else {
      counts[message.status]++;
      if (message.status === "failed") failures.push(message.detail);
      running = "";
    }
  }

  const reported = counts.passed + counts.failed + counts.skipped;
  if (!ended) {
    const outOfMemory = /out of memory|memory allocation of|bad_alloc/i.test(outcome.printed);
    const why = breachWords(outOfMemory ? { ...outcome, breach: "memory" } : outcome, limits);
    const last = why ? "" : clip(outcome.printed.slice(-4000).trim(), 500);
    const what = why ?? "The program exited before the tests finished";
    failures.push(
      `${what}${running ? `, in: ${running}` : "."}${last ? `\nIt printed:\n${last}` : ""}`,
    );
  } else if (failures.length === 0 && reported < planned) {
    failures.push(`Only ${reported} of ${planned} tests ran.`);
  } else if (failures.length === 0 && (counts.passed === 0 || !hasAsserted)) {
    counts.passed = 0;
    failures.push("No test ran: each was skipped, or reached no assertion.");
  }
  const ok = failures.length === 0;
  return {
    ok,
    passed: counts.passed,
    total: Math.max(Math.max(planned, reported) - counts.skipped, counts.passed + Number(!ok)),
    failures: failures.map((failure) => clip(printable(failure), MAX_FAILURE_CHARS)),
  };
}
