// Acting where no procedure says what to do.
import type { Command } from "../../procedures/command.js";
import { termsOf } from "../../search/terms.js";
import type { Asker } from "./questions.js";
import { furtherLook, unsearched } from "./search.js";
import { objectOf, type Survey } from "./survey.js";

/** What a reflection has ruled for a trial. */
export interface Limits {
  /** Commands not to give, as long as there is another. */
  avoid?: readonly string[];
  /** Only search, or act on what the task names. */
  keepsToTask?: boolean;
}

/** Whether a command acts on a thing that the task names. */
export function actsOnTask({ things: [object] }: Command, terms: ReadonlySet<string>): boolean {
  return object?.stems.some((stem) => terms.has(stem)) ?? false;
}

export class Improviser {
  private readonly terms: ReadonlySet<string>;
  private readonly declined = new Set<Command>();

  constructor(
    goal: string,
    private readonly limits: Limits,
    private readonly survey: Survey,
  ) {
    this.terms = new Set(termsOf(goal));
  }

  /** What is on offer, less what changed nothing, was ruled out, or searches again. */
  private get open(): Command[] {
    const { survey, limits, terms } = this;
    const isSearch = ({ verb }: Command): boolean => survey.searches(verb);
    const deed = survey.now.findLastIndex(
      ({ command, isChange }) => !isSearch(command) && (isChange || actsOnTask(command, terms)),
    );
    const isHandling = survey.now.some(
      ({ command, isChange }) => isChange && !isSearch(command) && actsOnTask(command, terms),
    );
    // With one of the task's things at hand, a place that was searched may be where to use it.
    const searched = isHandling ? survey.now.slice(deed) : survey.all;
    const fresh = unsearched(survey, isSearch, searched);
    const looks = new Set(
      fresh.length > 0 ? fresh : unsearched(survey, isSearch, survey.now.slice(Math.max(deed, 0))),
    );
    const [changing, idle] = [true, false].map(
      (isChange) =>
        new Set(
          survey.all.flatMap((each) => (each.isChange === isChange ? each.command.verb : [])),
        ),
    ) as [Set<string>, Set<string>];
    const last = survey.now.at(-1);
    const isUseful = (offer: Command): boolean => {
      if (isSearch(offer)) return looks.has(offer);
      if (terms.has(termsOf(offer.verb)[0] ?? "")) return true;
      return changing.has(offer.verb) || !idle.has(offer.verb);
    };
    const keepsToTask = (offer: Command): boolean =>
      isSearch(offer) ||
      actsOnTask(offer, terms) ||
      (last !== undefined && objectOf(offer) === objectOf(last.command));
    const filters = [
      (offer: Command) => !survey.isIdle(offer),
      (offer: Command) => !limits.avoid?.includes(offer.text),
      isUseful,
      (offer: Command) => !limits.keepsToTask || keepsToTask(offer),
    ];
    return filters.reduce(
      (left, filter) => (left.some(filter) ? left.filter(filter) : left),
      [...survey.offers],
    );
  }

  async next(asker: Asker): Promise<Command> {
    const { survey, open, terms } = this;
    const isSearch = ({ verb }: Command): boolean => survey.searches(verb);
    const own = open.filter(
      (offer) => !isSearch(offer) && actsOnTask(offer, terms) && !this.declined.has(offer),
    );
    const chosen =
      own.length > 0 && survey.now.length > 0 ? await asker.whichHelps(own) : undefined;
    if (chosen) {
      this.declined.clear();
      return chosen;
    }
    for (const offer of survey.now.length > 0 ? own : []) this.declined.add(offer);
    const rest = open.filter((offer) => !this.declined.has(offer));
    return (
      furtherLook(survey, rest.filter(isSearch)) ?? asker.whatNext(rest.length > 0 ? rest : open)
    );
  }
}
