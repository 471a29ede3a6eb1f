// Finds the steps that mattered in a win, by playing it again without the others.
import { fullName, objectOf, toCommand } from "../../procedures/command.js";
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

/**
 * The last step, those that act on the task's things, and whatever put one of these on offer or
 * made its place ready, as by opening it.
 */
function likelyCauses(goal: string, survey: Survey): string[] {
  const { now } = survey;
  const task = new Goal(goal);
  const kept = new Set([now.length - 1]);
  const places = new Set<string>();
  for (const [at, { command, isChange }] of [...now.entries()].reverse()) {
    const isReadying =
      isChange && !survey.moving.has(command.verb) && places.has(objectOf(command));
    if (isReadying || (!survey.searches(command.verb) && task.namesObjectOf(command))) kept.add(at);
    if (!kept.has(at)) continue;
    kept.add(now.findLastIndex(({ before }, other) => other < at && !before.includes(command)));
    for (const thing of command.things.slice(1)) places.add(fullName(thing));
  }
  return now.flatMap(({ command }, at) => (kept.has(at) ? command.text : []));
}

/** The verbs none of whose steps changed what was on offer. */
function quietVerbs({ now }: Survey): Set<string> {
  const verbs = new Set(now.map(({ command }) => command.verb));
  for (const { command, isChange } of now) if (isChange) verbs.delete(command.verb);
  return verbs;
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
  const survey = new Survey();
  for (const each of seen) survey.add(each);
  const isCut = await improves(likelyCauses(goal, survey));
  // A needless verb costs most, as a later task would try it in every place.
  for (const verb of quietVerbs(survey))
    await improves(best.filter((action) => toCommand(action).verb !== verb));
  // Two at a time undo a step there and back.
  for (const size of isCut ? [2, 1] : [8, 4, 2, 1])
    for (let at = best.length - 1 - size; at >= 0; at = Math.min(at, best.length - size) - 1)
      await improves(best.toSpliced(at, size));
  return isWon || (await replay(environment, signal, best)) ? best : actions;
}
