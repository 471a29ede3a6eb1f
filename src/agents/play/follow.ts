// Follows a filled procedure through the commands on offer.
import {
  type Command,
  fullName,
  isNumber,
  objectOf,
  placeOfRun,
  type Thing,
} from "../../procedures/command.js";
import { countIn } from "../../procedures/difference.js";
import { type Fit, filledStep } from "../../procedures/fit.js";
import {
  labelOf,
  objectSlotOf,
  type Slot,
  type Stage,
  type Step,
  workVerbsOf,
} from "../../procedures/procedure.js";
import { stemOf, termsOf, wordsOf } from "../../search/terms.js";
import { Errand } from "./errand.js";
import type { Moment } from "./moment.js";
import { isAvoided, type Plan } from "./plan.js";
import type { Asker, Sought } from "./questions.js";
import { furtherLook, unsearched, wayBackTo } from "./search.js";
import type { Survey } from "./survey.js";

const keyOf = (slot: Slot): string => `${slot.gap} ${labelOf(slot) ?? ""}`;
const stemsOf = (thing: Thing): string[] => wordsOf(fullName(thing)).map(stemOf);

export class Follower {
  private at = 0;
  /** How often all the stages have been gone through, each time for another of the things that the task counts. */
  private rounds = 0;
  /** How much of the stage's approach is behind. */
  private approached = 0;
  /** The number of steps in this trial when the stage began. */
  private since = 0;
  /** The world's thing for each of the procedure's, once a step has named it. */
  private readonly bound = new Map<string, string>();
  private readonly declined = new Set<Command>();
  readonly stages: readonly Stage[];
  private readonly workVerbs: ReadonlySet<string>;
  errand: Errand | undefined;
  /** A step was taken as soon as it was on offer, without one of those before it. */
  hasCutShort = false;

  constructor(
    readonly fit: Fit,
    private readonly plan: Plan,
    private readonly survey: Survey,
  ) {
    this.stages = fit.procedure.stages.filter((_, at) => !plan.skipped?.includes(at));
    this.workVerbs = new Set(workVerbsOf(fit.procedure));
  }

  /** The one that is due; undefined once all are done. */
  get stage(): Stage | undefined {
    return this.stages[this.at];
  }

  get sought(): Sought | undefined {
    const { step } = this.stage ?? {};
    if (!step) return undefined;
    const slot = objectSlotOf(step);
    const isNew = slot && !this.bound.has(keyOf(slot));
    const tool = this.stage?.sort === "tool" ? step.things[0]?.name : undefined;
    const thing = isNew ? this.fit.fills[slot.gap]?.join(" ") : tool;
    const filled = filledStep(step, this.fit);
    // Where a thing lay in another task says nothing of this one.
    return thing ? { thing, step: `${step.verb} ${thing}` } : { step: filled };
  }

  private get searchedNow(): readonly Moment[] {
    return this.survey.now.slice(this.since);
  }

  private readonly isLook = (command: Command): boolean => {
    const { survey } = this;
    const { verb } = command;
    const isSearch = survey.moving.has(verb) || (survey.mayLook(verb) && !this.workVerbs.has(verb));
    return isSearch && !isAvoided(this.plan, command, survey);
  };

  /** The searches that are left for the step that is due. */
  get looks(): Command[] {
    const open = unsearched(this.survey, this.isLook, this.survey.all);
    // What was searched before a thing was at hand may yet be the place to use it.
    return open.length > 0 || this.sought?.thing
      ? open
      : unsearched(this.survey, this.isLook, this.searchedNow);
  }

  /** The stage that is due has work with things that the task does not name, and so may differ from task to task. */
  get isOpen(): boolean {
    const { stage } = this;
    if (!stage || stage.sort === "tool") return false;
    return (
      stage.step.slots.length === 0 || stage.approach.some(({ verb }) => this.workVerbs.has(verb))
    );
  }

  /** Undefined if the procedure has nothing to say: it is done, or has nowhere left to look, or the stage is open. */
  async next(asker: Asker): Promise<Command | undefined> {
    const { stage, sought, survey } = this;
    if (!stage || !sought) return undefined;
    const aside = await this.errand?.next(asker, this.isLook, this.isFree);
    if (aside) {
      this.since = survey.now.length + 1;
      return aside;
    }
    const arrival = survey.now.findLast(({ command }) => command.verb === stage.step.verb)?.command;
    if (stage.sort === "travel" && arrival && this.names(stage.step, arrival)) {
      this.complete(stage.step, arrival);
      this.since--;
      return this.next(asker);
    }
    const ready = this.best(stage.step, survey.offers);
    // A search is needless once its step is on offer, but another step before it may not be.
    const mayCutShort = ready.length > 0 && !this.plan.isThorough;
    const approach = this.dueApproach(stage, mayCutShort);
    this.hasCutShort ||= mayCutShort && !approach && this.dueApproach(stage, false) !== undefined;
    const chosen = approach ? undefined : await this.which(asker, ready, false);
    if (chosen) return this.complete(stage.step, chosen);
    const known =
      ready.length > 0 || (approach && this.plan.isThorough) ? undefined : this.lookAgain();
    if (known) return known;
    if (approach) {
      this.approached = approach.at + 1;
      return approach.command;
    }

    if (this.isOpen) return undefined;
    const tried = new Set(
      this.searchedNow.flatMap(({ command, from, isCleared }) =>
        !isCleared && (from === survey.place || survey.moving.has(command.verb)) ? command : [],
      ),
    );
    const fresh = survey.offers.filter((offer) => !tried.has(offer));
    const near = fresh.filter((offer) => this.isLook(offer) && this.isAbout(stage.step, offer));
    const look = furtherLook(survey, fresh.filter(this.isLook)) ?? near.find(this.isHere);
    if (look) return look;
    const other = await this.which(asker, this.strangers(stage.step, fresh), true);
    if (other) return this.names(stage.step, other) ? this.complete(stage.step, other) : other;
    if (near[0]) return near[0];
    const { looks } = this;
    return looks.length > 0 ? asker.whereToLook(looks, sought) : undefined;
  }

  /** It is no search, and has a verb that the procedure lacks. */
  private readonly isFree = (command: Command): boolean =>
    !this.isLook(command) && !this.stages.some(({ step }) => step.verb === command.verb);

  private readonly isHere = ({ verb }: Command): boolean => !this.survey.moving.has(verb);

  private async which(
    asker: Asker,
    commands: readonly Command[],
    mayDecline: boolean,
  ): Promise<Command | undefined> {
    const open = commands.filter((command) => !this.declined.has(command));
    if (open.length === 0) return undefined;
    const chosen = await asker.whichDoes(this.sought?.step ?? "", open, mayDecline);
    if (!chosen) for (const command of open) this.declined.add(command);
    return chosen;
  }

  /** Commands with verbs that the procedure lacks, which name all that the step does, or act on the place just reached. */
  private strangers(step: Step, fresh: readonly Command[]): Command[] {
    const { survey } = this;
    const last = survey.now.at(-1);
    // A place that showed something needs no opening.
    const reached = last && last.from !== last.to && !last.reveals && objectOf(last.command);
    return fresh.filter(
      (offer) =>
        this.isFree(offer) &&
        !survey.isFutile(offer.verb) &&
        ((step.slots.length > 1 && this.names(step, offer)) ||
          (!survey.canLookInto && objectOf(offer) === reached)),
    );
  }

  private complete(step: Step, command: Command): Command {
    for (const [at, thing] of (this.thingsFor(step, command) ?? []).entries())
      this.bound.set(keyOf(step.slots[at] as Slot), fullName(thing));
    this.at++;
    this.approached = 0;
    this.since = this.survey.now.length + 1;
    this.declined.clear();
    if (this.at === this.stages.length) this.endRound();
    if (this.at === this.stages.length - 1) this.errand = this.errandBefore(this.stage as Stage);
    return command;
  }

  private endRound(): void {
    const { gap, times = 1 } = countIn(this.fit) ?? {};
    if (++this.rounds >= times) return;
    this.at = 0;
    // Its things stay taken, under keys that no slot has.
    for (const [key, thing] of [...this.bound].filter(([key]) => key.startsWith(`${gap} `))) {
      this.bound.delete(key);
      this.bound.set(`${gap} done ${thing}`, thing);
    }
  }

  /** None if the word has proved to be a part of the thing's name. */
  private errandBefore({ step }: Stage): Errand | undefined {
    const { errand } = this.plan;
    const thing = step.slots[0] && this.bound.get(keyOf(step.slots[0]));
    if (!errand || !thing || termsOf(thing).includes(stemOf(errand.word))) return undefined;
    return new Errand(errand, thing, this.survey);
  }

  /** A name may have words before the task's, or lack the task's first ones. */
  private fills(slot: Slot, thing: Thing): boolean {
    const name = fullName(thing);
    const own = this.bound.get(keyOf(slot));
    if (own) return own === name;
    const isTaken = [...this.bound].some(
      ([key, other]) => other === name && key.startsWith(`${slot.gap} `),
    );
    // Without labels, two things of one kind cannot be told apart.
    if (isTaken && thing.label) return false;
    const fill = (this.fit.fills[slot.gap] ?? []).map(stemOf);
    const endsWith = (whole: readonly string[], end: readonly string[]): boolean =>
      placeOfRun(whole, end, Math.max(0, whole.length - end.length)) >= 0;
    return slot.hasTail
      ? placeOfRun(thing.stems, fill) >= 0
      : endsWith(thing.stems, fill) ||
          endsWith(stemsOf(thing), fill) ||
          endsWith(fill, thing.stems);
  }

  /** The command's thing for each of the step's slots, in their order; undefined if it lacks one. */
  private thingsFor(step: Step, { things }: Command): Thing[] | undefined {
    let from = 0;
    const found = step.slots.map((slot) => {
      const most = slot.thing === step.things[0] ? 1 : things.length;
      from = things.findIndex((thing, at) => at >= from && at < most && this.fills(slot, thing));
      return things[from];
    });
    return found.includes(undefined) ? undefined : (found as Thing[]);
  }

  private names(step: Step, command: Command): boolean {
    return step.slots.length > 0 && this.thingsFor(step, command) !== undefined;
  }

  /** The commands that would be this step, and share most of its other words; one of each kind. */
  private best(step: Step, offers: readonly Command[]): Command[] {
    const wanted = wordsOf(filledStep(step, this.fit)).map(stemOf);
    const isTool = this.stage?.sort === "tool" && this.stage.step === step;
    const scored = offers
      .filter((offer) => offer.verb === step.verb && this.thingsFor(step, offer))
      .filter((offer) => !isAvoided(this.plan, offer, this.survey))
      .filter(
        (offer) =>
          step.slots.length > 0 ||
          offer.kind === step.kind ||
          (isTool && offer.things[0]?.name === step.things[0]?.name),
      )
      .map((offer) => {
        const words = wordsOf(offer.kind).map(stemOf);
        const isSame = words.join(" ") === wanted.join(" ");
        return { offer, score: isSame ? 1 + Number(offer.text === step.text) : 0 };
      });
    const top = Math.max(...scored.map(({ score }) => score));
    const tied = scored.flatMap(({ offer, score }) => (score === top ? offer : []));
    return tied.filter(({ kind }, at) => tied.findIndex((each) => each.kind === kind) === at);
  }

  private dueApproach(
    stage: Stage,
    isReady: boolean,
  ): { at: number; command: Command } | undefined {
    const { survey } = this;
    const open = this.sought?.thing && !this.plan.isThorough ? new Set(this.looks) : undefined;
    for (const [at, step] of stage.approach.entries()) {
      const isSearch = survey.searches(step.verb);
      if (at < this.approached || (isReady && isSearch)) continue;
      // With several ways to do it to the same thing, the one that another task took may be wrong.
      const isRivalled = (offer: Command): boolean =>
        this.isOpen &&
        !isSearch &&
        survey.offers.some(
          (each) =>
            each.kind !== offer.kind &&
            each.verb === offer.verb &&
            objectOf(each) === objectOf(offer),
        );
      const command = this.best(step, survey.offers).find(
        (offer) => !isRivalled(offer) && (!isSearch || !open || open.has(offer)),
      );
      if (command) return { at, command };
    }
    return undefined;
  }

  /** Whether a command acts on the step's place or tool. */
  private isAbout(step: Step, { things: [object] }: Command): boolean {
    if (!object) return false;
    const slots = step.slots.filter(({ thing }) => thing !== step.things[0]);
    if (slots.length > 0) return slots.some((slot) => this.fills(slot, object));
    return !this.sought?.thing && step.things.slice(1).some(({ name }) => name === object.name);
  }

  /** The searches that told of what the step lacks. */
  get sightings(): Moment[] {
    const { step } = this.stage ?? {};
    if (!step) return [];
    const slot = this.sought?.thing ? step.slots[0] : step.slots[1];
    const last = step.things.at(this.stage?.sort === "tool" ? 0 : -1);
    const name = slot ? this.fit.fills[slot.gap]?.at(-1) : last?.name.split(" ").at(-1);
    const tellsOf = ({ text, after }: Moment): boolean => {
      if (after.some((offer) => offer.verb === step.verb && this.names(step, offer))) return true;
      const words = wordsOf(text);
      return words.some((word, at) => {
        if (stemOf(word) !== stemOf(name ?? "")) return false;
        const label = isNumber(words[at + 1] ?? "") ? words[at + 1] : undefined;
        return !slot || this.fills(slot, { name: word, stems: [stemOf(word)], label });
      });
    };
    return this.survey.all.filter((moment) => this.isLook(moment.command) && tellsOf(moment));
  }

  get hasLookedAgain(): boolean {
    return this.lookAgain() === undefined;
  }

  /** The way to where the step's thing was seen, unless this stage has looked there. */
  private lookAgain(): Command | undefined {
    const { survey } = this;
    const checked = survey.now.slice(Math.max(this.since - 1, 0));
    for (const moment of this.sightings) {
      const isOpening = moment.from === moment.to;
      const isChecked = checked.some(
        ({ command, to, after }) =>
          to === moment.to &&
          (!isOpening || command === moment.command || !after.includes(moment.command)),
      );
      const way = isChecked ? undefined : wayBackTo(moment, survey);
      if (way) return way;
    }
    return undefined;
  }
}
