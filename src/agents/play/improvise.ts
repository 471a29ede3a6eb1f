// Acting where no procedure says what to do. The model is asked of the task's own things first, then
// of the others, and last where to go: asked of all at once, a small one handles whatever it sees.
import { type Command, fullName } from "../../procedures/command.js";
import type { Goal } from "./goal.js";
import type { Asker } from "./questions.js";
import { furtherLook, unsearched } from "./search.js";
import { isSameOffer, type Moment, objectOf, type Survey } from "./survey.js";

/** What a reflection has ruled for a trial. */
export interface Limits {
  /** Commands never to give, as long as there is another. */
  avoid?: readonly string[];
  /** Commands that wait until something else has been done. */
  postpone?: readonly string[];
  /** Only search, or act on what the task names. */
  keepsToTask?: boolean;
  /** Words of the task that earlier trials found no use for. */
  seek?: readonly string[];
}

const thingsOf = ({ things }: Command): string => things.map(fullName).join();

export class Improviser {
  private readonly declined = new Set<Command>();
  /** How many steps the trial had when this took over. */
  private readonly since: number;

  constructor(
    private readonly goal: Goal,
    private readonly limits: Limits,
    private readonly survey: Survey,
  ) {
    this.since = survey.now.length;
  }

  private readonly isSearch = ({ verb }: Command): boolean => this.survey.searches(verb);

  /** Something was done to a thing of the task. */
  private readonly isProgress = ({ command, isChange }: Moment): boolean =>
    !this.isSearch(command) &&
    this.goal.namesObjectOf(command) &&
    (isChange || command.things.length > 1);

  /** What is on offer, less what changed nothing, went in a circle, or was ruled out. */
  private get open(): Command[] {
    const { survey, limits } = this;
    const isWaiting = !survey.now.slice(this.since).some(this.isProgress);
    const ruledOut = [...(limits.avoid ?? []), ...(isWaiting ? (limits.postpone ?? []) : [])];
    const isCircle = (offer: Command): boolean =>
      !survey.moving.has(offer.verb) &&
      survey.now.some(
        ({ command, isChange, before, from }) =>
          command === offer &&
          isChange &&
          from === survey.place &&
          isSameOffer(before, survey.offers),
      );
    return [
      (offer: Command) => !ruledOut.includes(offer.text),
      (offer: Command) => !survey.isIdle(offer),
      (offer: Command) => !isCircle(offer),
    ].reduce((left, keeps) => (left.some(keeps) ? left.filter(keeps) : left), [...survey.offers]);
  }

  /** Whether a command is worth a question: it does not just take back the last step, nor what such commands did so far. */
  private isWorthAsking(offer: Command): boolean {
    const { survey, goal } = this;
    const last = survey.now.at(-1);
    const mayUndo =
      last?.isChange &&
      !survey.moving.has(last.command.verb) &&
      (this.isSearch(last.command) || offer.things.length > 1);
    if (mayUndo && thingsOf(offer) === thingsOf(last.command)) return false;
    if (goal.namesObjectOf(offer) && goal.namesVerbOf(offer)) return true;
    return !survey.isFutile(offer.verb);
  }

  private get looks(): Command[] {
    const { survey } = this;
    const progress = survey.now.findLastIndex(this.isProgress);
    // After a step with one of the task's things, a place that was searched may be where to go on.
    if (progress >= 0) return unsearched(survey, this.isSearch, survey.now.slice(progress));
    const fresh = unsearched(survey, this.isSearch, survey.all);
    const deed = survey.now.findLastIndex((each) => each.isChange && !this.isSearch(each.command));
    return fresh.length > 0
      ? fresh
      : unsearched(survey, this.isSearch, survey.now.slice(Math.max(deed, 0)));
  }

  private async deedAmong(
    asker: Asker,
    commands: readonly Command[],
  ): Promise<Command | undefined> {
    const unasked = commands.filter((command) => !this.declined.has(command));
    const chosen = unasked.length > 0 ? await asker.whichHelps(unasked) : undefined;
    if (!chosen) for (const command of unasked) this.declined.add(command);
    else if (!this.isSearch(chosen)) this.declined.clear();
    return chosen;
  }

  async next(asker: Asker): Promise<Command> {
    const { survey, open, goal, limits } = this;
    const worthy = open.filter((offer) => this.isSearch(offer) || this.isWorthAsking(offer));
    // Until it is known how one gets about, nothing tells a search from any other step.
    if (survey.moving.size === 0) return asker.whatNext(worthy.length > 0 ? worthy : open);

    const deeds = worthy.filter(
      (offer) => !this.isSearch(offer) && !goal.isContradictedBy(offer, survey),
    );
    const last = survey.now.at(-1);
    const mayOpen = (offer: Command): boolean =>
      !survey.canLookInto && last !== undefined && objectOf(offer) === objectOf(last.command);
    const own = deeds.filter((offer) => goal.namesObjectOf(offer));
    const others = deeds.filter(
      (offer) => !own.includes(offer) && (!limits.keepsToTask || mayOpen(offer)),
    );
    const chosen =
      (await this.deedAmong(asker, own)) ??
      furtherLook(survey, open.filter(this.isSearch)) ??
      (await this.deedAmong(asker, others));
    if (chosen) return chosen;
    const looks = this.looks.filter((look) => open.includes(look));
    return looks.length > 0 ? asker.whereNext(looks, limits.seek) : asker.whatNext(open);
  }
}
