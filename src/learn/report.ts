import { NO_USAGE, type Usage } from "../core/budget.js";
import { plural } from "../core/text.js";
import type { ReviewReport } from "../review/report.js";
import type { Candidate, HeldOutScore } from "./choice.js";

export interface LearnReport {
  learnId: string;
  /** Unset for an actor of your own. */
  model?: string;
  /** Whether a memory helped on the held-out tasks, and was written. */
  adopted: boolean;
  chosen: Candidate["name"] | null;
  /** Where it was written. */
  file: string | null;
  /** Set if it did not come to a choice. With a store, the same call goes on. */
  stopReason?: "budget" | "aborted";
  /** The outcome in words. */
  message: string;
  /** The numbers of different tasks. */
  training: number;
  heldOut: number;
  /** What decided where a row has both: its check, or equality with its answer. */
  judgedBy: "checks" | "answers" | null;
  /** With the memory that was in use. */
  baseline: HeldOutScore | null;
  /** A method that had nothing to offer is left out. */
  candidates: Candidate[];
  /** What was tried, adopted or not. */
  learned: {
    examples: number;
    lessons: string[];
    instruction: string | null;
    /** The lead from which memory answers with no model, if it does, and the embedder that it uses. */
    sure?: number;
    embedder?: string;
  };
  /** The held-out tasks that the examples get right with no model, if the outputs come from a set. */
  memoryAlone?: number;
  /** Under `maxError`: where the program stands, now that the rows count as reviews. */
  reviews?: ReviewReport;
  /** What learning took, what an earlier call left in the store included. */
  usage: Usage;
}

export const emptyReport = (learnId: string): LearnReport => ({
  learnId,
  adopted: false,
  chosen: null,
  file: null,
  message: "",
  training: 0,
  heldOut: 0,
  judgedBy: null,
  baseline: null,
  candidates: [],
  learned: { examples: 0, lessons: [], instruction: null },
  usage: NO_USAGE,
});

export function outcomeInWords({
  candidates,
  chosen,
  baseline,
  heldOut,
  file,
}: LearnReport): string {
  const best = candidates.find(({ name }) => name === chosen);
  const tasks = plural(heldOut, "held-out task");
  if (best)
    return `Adopted ${best.name === "union" ? "the union" : best.name}: ${best.passes} of ${tasks} passed at once, against ${baseline?.passes} before. Review and commit ${file}.`;
  if (candidates.length === 0)
    return 'Nothing helped: training gave no example, and no advice that fixed a mistake. It learns most with the method "examples", from rows that have an "answer".';
  if (baseline?.passes === heldOut) return `Nothing helped: all ${tasks} already pass.`;
  const isAhead = candidates.some(({ wins, losses }) => wins > losses);
  return isAhead
    ? `Nothing helped by more than chance could on ${tasks}. More tasks would show a smaller gain.`
    : `Nothing helped on ${tasks}.`;
}
