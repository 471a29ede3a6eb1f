// Acting where no procedure says what to do. The model is asked of the task's own things first, then
// of the others, and last where to go: asked of all at once, a small one handles whatever it sees.
import type { Command } from "../../procedures/command.js";
import { paddedWords, stemOf, termsOf } from "../../search/terms.js";
import type { Goal } from "./goal.js";
import { clears, isSameOffer, type Moment, thingsOf } from "./moment.js";
import { isAvoided, type Plan } from "./plan.js";
import type { Asker } from "./questions.js";
import { furtherLook, unsearched, wayBackTo } from "./search.js";
import type { Survey } from "./survey.js";

export class Improviser {
  /** How the search for a use of each word of the task stands. */
  private readonly sought = new Map<string, "going" | "over">();
  private readonly declined = new Set<Command>();
  /** How many steps the trial had when this took over. */
  private readonly since: number;

  constructor(
    private readonly goal: Goal,
    private readonly plan: Plan,
    private readonly survey: Survey,
  ) {
    this.since = survey.now.length;
  }

  private readonly isSearch = ({ verb }: Command): boolean => this.survey.mayLook(verb);

  /** Something was done to a thing of the task. */
  private readonly isProgress = ({ command }: Moment): boolean =>
    !this.isSearch(command) && this.goal.namesObjectOf(command) && !this.survey.isPlace(command);

  private get done(): Command[] {
    return this.survey.now.flatMap((each) => (this.isProgress(each) ? each.command : []));
  }

  /** The task's words that are still to be dealt with, other than the verbs that are on offer anyway. */
  private get wordsLeft(): string[] {
    const verbs = new Set(this.survey.offers.flatMap(({ verb }) => termsOf(verb)));
    return this.goal
      .wordsBeyond(this.done)
      .filter((word) => !verbs.has(stemOf(word)) && this.sought.get(word) !== "over");
  }

  private placesCalled(word: string): Command[] {
    return this.survey.offers.filter(
      (offer) => this.isSearch(offer) && offer.things[0]?.stems.at(-1) === stemOf(word),
    );
  }

  /** What is on offer, less what changed nothing, went in a circle, or was ruled out. */
  private get open(): Command[] {
    const { survey, plan } = this;
    const isDeed = (moment: Moment): boolean =>
      plan.redo?.length ? this.isProgress(moment) : !this.isSearch(moment.command);
    const postponed = survey.now.slice(this.since).some(isDeed) ? [] : (plan.postpone ?? []);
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
      (offer: Command) => !isAvoided(plan, offer, survey),
      (offer: Command) => !postponed.includes(offer.text),
      (offer: Command) => !survey.isIdle(offer),
      (offer: Command) => !isCircle(offer),
    ].reduce((left, keeps) => (left.some(keeps) ? left.filter(keeps) : left), [...survey.offers]);
  }

  /** Not if it only takes back the last step, or if its verb has never done anything. */
  private isWorthAsking(offer: Command): boolean {
    const { survey, goal } = this;
    const last = survey.now.at(-1);
    const wasLookedInto =
      survey.isPlace(offer) &&
      survey.now.slice(-2).filter(({ command }) => thingsOf(command) === thingsOf(offer)).length ===
        2;
    const mayUndo = last?.isChange && (offer.things.length > 1 || wasLookedInto);
    if (mayUndo && thingsOf(offer) === thingsOf(last.command)) return false;
    // What is done to a thing of the task may have an effect that the offers do not show.
    if (goal.namesObjectOf(offer) && !survey.isPlace(offer))
      return !survey.now.some(({ command, isChange }) => command === offer && !isChange);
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

  /** Toward where an earlier trial was told of a thing of the task that it could do nothing with. */
  private wayToSighting(): Command | undefined {
    const { survey } = this;
    const names = this.wordsLeft.flatMap((word) =>
      this.placesCalled(word).length > 0 ? [] : ` ${word} `,
    );
    const sighting = survey.all.find(
      (moment) =>
        this.isSearch(moment.command) &&
        names.some((name) => paddedWords(moment.text).includes(name)) &&
        !survey.now.some(({ command }) => command === moment.command),
    );
    return sighting && wayBackTo(sighting, survey);
  }

  private async deedAmong(
    asker: Asker,
    commands: readonly Command[],
    isDoubted: boolean,
  ): Promise<Command | undefined> {
    const unasked = commands.filter((command) => !this.declined.has(command));
    if (unasked.length === 0) return undefined;
    const isWanted = !isDoubted || (await asker.isAnyNeeded(unasked));
    const chosen = isWanted ? await asker.whichHelps(unasked, !isDoubted) : undefined;
    if (!chosen) for (const command of unasked) this.declined.add(command);
    else if (!this.isSearch(chosen)) this.declined.clear();
    return chosen;
  }

  async next(asker: Asker): Promise<Command> {
    const { survey, open, goal, plan } = this;
    const worthy = open.filter((offer) => this.isSearch(offer) || this.isWorthAsking(offer));
    // Until it is known how one gets about, nothing tells a search from any other step.
    if (!survey.canLook) return asker.whatNext(worthy.length > 0 ? worthy : open);

    const deeds = worthy.filter(
      (offer) => !this.isSearch(offer) && !goal.isContradictedBy(offer, survey),
    );
    const { done } = this;
    const left = goal.wordsBeyond(done).length;
    const [word] = done.length > 0 ? this.wordsLeft : [];
    // A word that the world does not have, such as "hot", may be done by any step with the task's thing.
    const isForeign = word !== undefined && this.sought.has(word) && !survey.knows(stemOf(word));
    const advances = (offer: Command): boolean => goal.wordsBeyond([...done, offer]).length < left;
    const isOwn = (offer: Command): boolean =>
      goal.namesObjectOf(offer) &&
      !survey.isPlace(offer) &&
      (advances(offer) || (isForeign && offer.things.length > 1));
    const last = survey.now.at(-1);
    const mayOpen = (offer: Command): boolean =>
      !survey.canLookInto &&
      last !== undefined &&
      (last.isChange ? survey.isPlace(offer) && !last.reveals : clears(offer, last.command));
    const others = deeds.filter((offer) => !plan.keepsToTask || goal.namesObjectOf(offer));
    // It is the very verb that the search was for.
    const isDue = (offer: Command): boolean =>
      isOwn(offer) &&
      advances(offer) &&
      [...this.sought.keys()].some((each) => stemOf(each) === termsOf(offer.verb)[0]);
    const chosen =
      deeds.find(isDue) ??
      (await this.deedAmong(asker, deeds.filter(isOwn), false)) ??
      furtherLook(survey, open.filter(this.isSearch)) ??
      (await this.deedAmong(asker, deeds.filter(mayOpen), false)) ??
      (await this.deedAmong(asker, others, true));
    if (chosen && isForeign && isOwn(chosen) && !advances(chosen)) this.sought.set(word, "over");
    if (chosen) return chosen;
    const back = this.wayToSighting();
    if (back) return back;
    const looks = this.looks.filter((look) => open.includes(look));
    // With nowhere left to search, to walk about would only use up the steps.
    if (looks.length === 0)
      return asker.whatNext([deeds, worthy, open].find((each) => each.length > 0) ?? []);
    if (word) {
      const named = this.placesCalled(word).find((place) => looks.includes(place));
      if (named) return named;
      const since = survey.now.slice(survey.now.findLastIndex(this.isProgress));
      // What can be done at one place of a kind can be done at any.
      const kinds = new Set(
        since.flatMap(({ command }) => (command.things[0]?.label ? command.kind : [])),
      );
      const untried = looks.filter(({ kind }) => !kinds.has(kind));
      this.sought.set(word, untried.length > 0 ? "going" : "over");
      if (untried.length === 0) return this.next(asker);
      return asker.whereToLook(untried, { step: `${word} ${done[0]?.things[0]?.name}` });
    }
    const unseen = goal.unknownWords(survey).join(" ");
    return done.length === 0 && unseen && survey.offers.some((offer) => goal.namesObjectOf(offer))
      ? asker.whereToLook(looks, { step: unseen, thing: unseen })
      : asker.whereNext(looks);
  }
}
