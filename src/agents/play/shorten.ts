// Finds the steps that mattered in a win, by playing it again without the others.
import { Goal } from "./goal.js";
import type { Seen } from "./moment.js";
import { Survey } from "./survey.js";
import { type Environment, perform } from "./world.js";

const MAX_REPLAYS = 40;

/** The actions that were taken, if they win. One that is not on offer is passed over. */
async function replay(
  environment: Environment,
  signal: AbortSignal,
  actions: readonly string[],
): Promise<string[] | undefined> {
  let sight = await perform(environment, signal);
  const taken: string[] = [];
  for (const action of actions) {
    if (sight.done) break;
    if (sight.actions && !sight.actions.includes(action)) continue;
    sight = await perform(environment, signal, action);
    taken.push(action);
  }
  return sight.won ? taken : undefined;
}

/** The last step, those that act on the task's things, and whatever put one of these on offer. */
function likelyCauses(goal: string, seen: readonly Seen[]): string[] {
  const survey = new Survey();
  for (const each of seen) survey.add(each);
  const { now } = survey;
  const task = new Goal(goal);
  const kept = new Set([now.length - 1]);
  for (const [at, { command }] of [...now.entries()].reverse()) {
    if (!survey.searches(command.verb) && task.namesObjectOf(command)) kept.add(at);
    if (kept.has(at))
      kept.add(now.findLastIndex(({ before }, other) => other < at && !before.includes(command)));
  }
  return now.flatMap(({ command }, at) => (kept.has(at) ? command.text : []));
}

/** It leaves the world as after a win. If the actions do not win a second time, it gives them all. */
export async function shorten(
  environment: Environment,
  signal: AbortSignal,
  goal: string,
  actions: readonly string[],
  seen: readonly Seen[],
): Promise<readonly string[]> {
  let [best, replays, isWon] = [actions, 0, true];
  const improves = async (candidate: readonly string[]): Promise<boolean> => {
    if (candidate.length === 0 || candidate.length >= best.length || replays++ >= MAX_REPLAYS)
      return false;
    const taken = await replay(environment, signal, candidate);
    isWon = taken !== undefined;
    best = taken ?? best;
    return isWon;
  };
  const isCut = await improves(likelyCauses(goal, seen));
  // Two at a time undo a step there and back.
  for (const size of isCut ? [2, 1] : [8, 4, 2, 1])
    for (let at = best.length - 1 - size; at >= 0; at = Math.min(at, best.length - size) - 1)
      await improves(best.toSpliced(at, size));
  return isWon || (await replay(environment, signal, best)) ? best : actions;
}
