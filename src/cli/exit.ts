import type { Result } from "../core/result.js";

export const EXIT = { passed: 0, failed: 1, usage: 2, error: 3, interrupted: 130 } as const;

export function exitStatus({ status, stopReason, errorCode }: Result<unknown>): number {
  if (errorCode === "usage") return EXIT.usage;
  if (stopReason === "aborted") return EXIT.interrupted;
  if (status === "passed") return EXIT.passed;
  return status === "unjudged" || stopReason === "error" ? EXIT.error : EXIT.failed;
}
