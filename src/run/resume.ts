import type { EventOf } from "../core/events.js";
import type { SolveOptions } from "./options.js";

/**
 * The task and the options with which a stored run began. They outrank a program's own, so its runs
 * can go on after an edit of its instruction. The stored task has passed its input schema already.
 */
export function callOf(
  start: EventOf<"run-start">,
): [task: unknown, options: SolveOptions<unknown, unknown>] {
  const { runId, task, inputs = task, documents, instructions, template, draft, program } = start;
  const { maxError } = start;
  const kept = Object.entries({ documents, instructions, template, draft, program, maxError });
  const options = Object.fromEntries(kept.filter(([, value]) => value !== undefined));
  return [inputs, { ...options, runId, inputSchema: undefined }];
}
