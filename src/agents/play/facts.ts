// What a diagnosis starts from and gives, and the words for its facts.
import { objectOf } from "../../procedures/command.js";
import type { Fit } from "../../procedures/fit.js";
import type { Follower } from "./follow.js";
import type { Goal } from "./goal.js";
import type { Moment } from "./moment.js";
import type { Plan } from "./plan.js";
import type { Survey } from "./survey.js";

const MAX_LISTED = 12;

export interface Aftermath {
  goal: Goal;
  plan: Plan;
  survey: Survey;
  /** As it stood when the procedure ended, or the trial did. */
  follower: Follower | undefined;
  /** The procedures that no trial has followed yet, by example, the best first. */
  untried: ReadonlyMap<string, Fit>;
  /** The world itself ended the trial. */
  isLost: boolean;
}

export function listed(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - MAX_LISTED;
  return distinct.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export const quoted = ({ command }: Moment): string => `"${command.text}"`;

export function searchFacts(survey: Survey, sightings: readonly Moment[], thing: string): string[] {
  const seenAt = new Set(sightings.map(({ command }) => objectOf(command)));
  const vain = survey.all
    .flatMap(({ command }) => (survey.searches(command.verb) ? objectOf(command) : []))
    .filter((place) => place && !seenAt.has(place));
  return [
    vain.length > 0 && `Searched in vain: ${listed(vain)}.`,
    sightings.length > 0 && `${thing} was seen after ${listed(sightings.map(quoted))}.`,
  ].filter((fact) => fact !== false);
}
