// The books that are kept of a world: its places, and what its verbs are good for.
import { type Command, objectOf, toCommand } from "../../procedures/command.js";
import {
  clears,
  isSameOffer,
  type Moment,
  placeIn,
  type Seen,
  shapeOf,
  toMoment,
  wasBlocked,
} from "./moment.js";

export class Survey {
  /** The steps of each trial, of which the last is under way. */
  private readonly walks: Moment[][] = [];
  private readonly commands = new Map<string, Command>();
  private readonly byVerb = new Map<string, Command[]>();
  private readonly stems = new Set<string>();
  private readonly arrivals: string[][] = [];
  private objects = new Set<string>();
  private places = new Set<string>();
  private futile = new Set<string>();
  private start = "";
  /** Verbs whose steps have brought things to light. */
  readonly revealing = new Set<string>();
  /** Verbs whose steps go to another place. */
  readonly moving = new Set<string>();
  /** The steps of all trials. */
  readonly all: Moment[] = [];
  offers: readonly Command[] = [];
  text = "";
  opening = "";

  /** `lookVerbs` are those with which other tasks searched. */
  constructor(private readonly lookVerbs = new Set<string>()) {}

  /** The steps of this trial. */
  get now(): readonly Moment[] {
    return this.walks.at(-1) ?? [];
  }

  get place(): string {
    return this.now.at(-1)?.to ?? this.start;
  }

  add({ action, text, actions = [] }: Seen): void {
    const after = actions.map((each) => this.commandOf(each));
    if (action === undefined) {
      this.walks.push([]);
      this.objects = new Set();
      this.opening = text;
      this.start = placeIn(text);
      this.arrivals.push(shapeOf(this.start));
    } else {
      const { now: walk, offers, objects, arrivals } = this;
      const past = { walk, offers, text: this.text, objects, arrivals };
      const moment = toMoment(this.commandOf(action), text, after, past);
      this.learnFrom(moment);
      this.walks.at(-1)?.push(moment);
      this.all.push(moment);
    }
    for (const offer of after) this.objects.add(objectOf(offer));
    [this.offers, this.text] = [after, text];
    this.futile = new Set(
      this.all.map(({ command }) => command.verb).filter((verb) => this.hasDoneNothing(verb)),
    );
    this.locate();
  }

  private commandOf(text: string): Command {
    const known = this.commands.get(text);
    if (known) return known;
    const command = toCommand(text);
    this.commands.set(text, command);
    if (!this.byVerb.get(command.verb)?.push(command)) this.byVerb.set(command.verb, [command]);
    for (const stem of command.things.flatMap(({ stems }) => stems)) this.stems.add(stem);
    return command;
  }

  private learnFrom(moment: Moment): void {
    const { command, isChange, reveals, leaves, sign } = moment;
    const isHere = ({ to }: Moment): boolean => to === this.place;
    const here = this.now.filter(isHere);
    const again = here.filter((each) => each.command === command);
    if (again.length === 0)
      for (const each of this.all.filter(isHere))
        each.isCleared ||= wasBlocked(each) && clears(command, each.command);
    // What made a blocked way passable is a way of searching, although it showed nothing.
    if (isChange && again.some(({ isCleared }) => isCleared))
      this.revealing.add((here.at(-1) as Moment).command.verb);
    // What most of the first commands have in common is how one gets about, or at least looks about.
    const [{ before } = moment] = this.now;
    const siblings = before.filter(({ verb }) => verb === command.verb).length;
    if (isChange && siblings > Math.max(3, before.length / 2) && this.lookVerbs.size === 0)
      this.lookVerbs.add(command.verb);
    if (reveals) this.revealing.add(command.verb);
    if (reveals && leaves) this.arrivals.push(shapeOf(sign));
  }

  private hasDoneNothing(verb: string): boolean {
    const own = this.all.filter(({ command }) => command.verb === verb);
    if (own.some(({ isChange, undoes }) => isChange && !undoes)) return false;
    const [only, ...others] = this.byVerb.get(verb) ?? [];
    if (own.some(({ undoes }) => undoes) || (others.length === 0 && (only?.things.length ?? 0) < 2))
      return true;
    // One way that is blocked says nothing of the others, and a procedure's verb may work unseen.
    return new Set(own.map(({ command }) => command)).size > 1 && !this.lookVerbs.has(verb);
  }

  /** What is learned of a verb holds for its earlier steps too, so all are placed again. */
  private locate(): void {
    const signs = new Set([this.start]);
    for (const { command, sign, leaves, returns, isLikeArrival } of this.all) {
      const isElsewhere = isLikeArrival && !signs.has(sign);
      if (isElsewhere || returns || (leaves && this.mayLook(command.verb)))
        this.moving.add(command.verb);
      if (this.moving.has(command.verb)) signs.add(sign);
    }
    for (const walk of this.walks) {
      let place = this.start;
      for (const moment of walk) {
        const { command, sign, isChange, isLikeArrival } = moment;
        moment.from = place;
        if (this.moving.has(command.verb) && (isChange || isLikeArrival)) place = sign;
        moment.to = place;
      }
    }
    const looks = [...this.moving, ...this.lookVerbs].flatMap(
      (verb) => this.byVerb.get(verb) ?? [],
    );
    this.places = new Set(looks.map(objectOf).filter(Boolean));
  }

  /** Whether a verb's steps are known to be a way of searching. */
  searches(verb: string): boolean {
    return this.revealing.has(verb) || this.moving.has(verb);
  }

  /** Whether they are, or were for another task. If one bare word moves, such as "east", any other may. */
  mayLook(verb: string): boolean {
    const isBare = (each: string): boolean => this.byVerb.get(each)?.[0]?.things.length === 0;
    const isLikely = this.lookVerbs.has(verb) || (isBare(verb) && [...this.moving].some(isBare));
    return this.searches(verb) || (isLikely && !this.isFutile(verb));
  }

  get canLook(): boolean {
    return this.moving.size + this.lookVerbs.size > 0;
  }

  /** Whether some way is known to look further without moving, as by opening a thing. */
  get canLookInto(): boolean {
    const verbs = [...new Set([...this.lookVerbs, ...this.revealing, ...this.moving])];
    const looks = verbs.filter((verb) => this.mayLook(verb));
    return looks.length > 1 && looks.some((verb) => !this.moving.has(verb));
  }

  /** Whether a command acts on something that one goes to, or looks into. */
  isPlace(command: Command): boolean {
    return this.places.has(objectOf(command));
  }

  /** Whether a word is part of the name of something that has been on offer. */
  knows(stem: string): boolean {
    return this.stems.has(stem);
  }

  /** Its steps have been tried, and each changed nothing, or only took back another. */
  isFutile(verb: string): boolean {
    return this.futile.has(verb) && !this.searches(verb);
  }

  /** It changed nothing when things stood as they do now. */
  isIdle(command: Command): boolean {
    // A look or a tool may have an effect that cannot be seen, which a reset takes back.
    const moments = this.mayLook(command.verb) || command.things.length > 1 ? this.now : this.all;
    const own = moments.filter((each) => each.command === command && each.to === this.place);
    const idle = own.filter(
      (each) => wasBlocked(each) && !each.isCleared && isSameOffer(each.after, this.offers),
    );
    // One that answers otherwise each time is doing something that the offers do not show.
    return idle.length === 1 || (idle.length > 1 && idle.at(-1)?.text === idle.at(-2)?.text);
  }

  /** The steps that put something on offer which still is: so where the agent is, and what it holds. */
  get standing(): Moment[] {
    const latest = new Map<string, Moment>();
    for (const moment of this.now) {
      const object = objectOf(moment.command);
      const earlier = new Set(moment.before);
      const isNew = (offer: Command): boolean => objectOf(offer) === object && !earlier.has(offer);
      if (!object || !moment.after.some(isNew)) continue;
      if (this.offers.some(isNew)) latest.set(object, moment);
      else latest.delete(object);
    }
    return [...latest.values()];
  }
}
