import { correctionAfter } from "./correction.js";
import { freshSample, type Move } from "./move.js";
import type { Ending } from "./result.js";
import type { Run } from "./run.js";
import { plural } from "./text.js";
import { isUndecided } from "./votes.js";

/** Reflexion: act, critique, reflect, retry. Every job runs on this loop. */
export async function loop<Task, Output>(run: Run<Task, Output>): Promise<Ending> {
  let move: Move = { show: [] };
  await run.recall();

  for (;;) {
    const act = await run.act(move);
    if (act.type === "gave-up") return { stopReason: "gave-up", message: act.reason };

    const { number, verdict, repeatOf } = await run.critique(act.attempt);
    if (verdict.status === "unjudged") {
      return { stopReason: "error", errorCode: "unjudged", message: verdict.reason };
    }
    if (verdict.status === "passed" && !verdict.provisional) {
      return { stopReason: "passed", message: `Passed on trial ${number}.` };
    }
    // A correction is a trial that costs nothing, so neither the strategy nor the cap has a say.
    if (correctionAfter(run.trials)) {
      move = { show: [], reason: "the reviewer's correction" };
      continue;
    }

    const next = await run.decide();
    const message = `Stopped after ${plural(number, "trial")}.`;
    if ("stop" in next) return { stopReason: next.stop, message: next.message ?? message };
    if (repeatOf && !next.allowRepeat) {
      return { stopReason: "stalled", message: `Trial ${number} repeated trial ${repeatOf}.` };
    }
    if (number >= run.maxTrials) return { stopReason: "max-trials", message };

    // A vote that has seen an earlier answer would be no evidence.
    move = isUndecided(verdict) ? freshSample(next) : next;
    if (move.show.includes("reflections")) await run.reflect();
    if (move.show.length > 0) await run.recall(verdict.feedback);
  }
}
