import type { Result } from "../core/result.js";

const IN_A_ROW = 3;
/** Our own words for a check that is missing, and for a key, a credit or a model that is. */
const NOT_THE_TASKS_FAULT = /could not be run|answered 40[1-4]\b|_API_KEY|_TOKEN\b|Add credit/;

/** Notices when task after task ends by a fault of the set-up, which the rest would meet too. */
export class StandingFault {
  /** The first result that showed it, once that is certain. */
  found: Result<unknown> | undefined;
  private count = 0;

  see(result: Result<unknown>): void {
    const isOne = result.stopReason === "error" && NOT_THE_TASKS_FAULT.test(result.message);
    this.count = isOne ? this.count + 1 : 0;
    if (this.count >= IN_A_ROW) this.found ??= result;
  }
}
