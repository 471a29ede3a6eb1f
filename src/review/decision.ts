// What a person asks for, checked and in the form that the journal keeps.
import { parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { Answer, Decision, Request } from "../core/review.js";
import { asText, toJson } from "../core/text.js";
import { listIssues } from "../core/verdict.js";
import { type Schema, validatorFor } from "../critics/schema.js";
import type { SolveOptions } from "../run/options.js";
import type { Store } from "../store/store.js";

/** The store that has the run, and one decision. With the other options that `solve` was given, a waiting run goes on at once. */
// biome-ignore lint/suspicious/noExplicitAny: the run's own roles, whatever their task and output
export interface ReviewOptions extends SolveOptions<any, any> {
  store: Store | string;
  /** The run's output is right, or the tool may run. */
  accept?: boolean;
  /** Why it is wrong. A waiting run gets it as feedback. Of a finished run, words that would help on another task become a lesson. */
  reject?: string;
  /** The output that it should have had, or the input that the tool should get. */
  correct?: unknown;
  /** The trial that the person saw. The review is refused if another draft has taken its place. */
  trial?: number;
  /** The key of the tool's call that the person saw, likewise. */
  call?: string;
}

/** A correction as the run's own output would be: held to its schema, and read as JSON where that was JSON. */
async function readCorrection(
  correct: unknown,
  { output, hasState }: Request,
  schema: Schema | undefined,
): Promise<unknown> {
  if (hasState)
    throw usageError(
      "This output comes with work that a correction cannot replace. Reject it, and say what should change.",
    );
  const parsed = parseJson(typeof correct === "string" ? correct : toJson(correct));
  if (!schema) {
    if (typeof correct !== "string" || typeof (output ?? "") === "string") return correct;
    if (parsed !== undefined) return parsed;
    throw usageError(
      "This run's output is JSON, and the correction is not. Give the whole right value as JSON.",
    );
  }
  const { validate, json } = await validatorFor(schema);
  const readings = typeof parsed === "string" ? [parsed, correct] : [correct, parsed ?? correct];
  let problems = "";
  for (const reading of readings) {
    const validation = await validate(reading);
    if ("value" in validation) return typeof correct === "string" ? reading : correct;
    if (!problems || json?.type !== "string") problems = listIssues(validation.issues);
  }
  throw usageError(
    `The correction does not match the run's schema, so nothing was kept:\n${problems}`,
  );
}

export async function decisionOn(
  request: Request,
  { reject, correct }: ReviewOptions,
  schema: Schema | undefined,
): Promise<Decision> {
  const at = Date.now();
  if (reject !== undefined) return { at, decision: "reject", reason: reject };
  if (correct === undefined) return { at, decision: "accept" };
  if (correct === null || !asText(correct).trim()) throw usageError("The correction is empty.");
  return { at, decision: "correct", output: await readCorrection(correct, request, schema) };
}

export function alreadyAnswered(runId: string, { value, trial }: Answer): Error {
  return usageError(
    `Trial ${trial} of run ${runId} was ${value.decision}ed already, and the first review stands. See \`reflexion runs show\`. To change what it taught, use \`reflexion examples\` and \`reflexion lessons\`.`,
  );
}

export const movedOn = (runId: string): Error =>
  usageError(`Run ${runId} is not at that draft or call any more. Look at it again.`);
