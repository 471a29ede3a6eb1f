import type { Result } from "../core/result.js";

export const EXIT = {
  passed: 0,
  failed: 1,
  usage: 2,
  error: 3,
  waiting: 4,
  interrupted: 130,
} as const;

export function exitStatus(result: Result<unknown>): number {
  const { status, stopReason, errorCode } = result;
  if (errorCode === "usage") return EXIT.usage;
  if (stopReason === "aborted") return EXIT.interrupted;
  if (stopReason === "waiting") return EXIT.waiting;
  // A job with a report delivers its output itself, and an error after the pass means that it did not.
  if (stopReason === "error" && "report" in result) return EXIT.error;
  if (status === "passed") return EXIT.passed;
  return status === "unjudged" || stopReason === "error" ? EXIT.error : EXIT.failed;
}

/** Whatever a stopped role left running must not keep the command alive once its output is out. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), 1000).unref();
}
