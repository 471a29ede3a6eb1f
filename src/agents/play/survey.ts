// The books that are kept of a world: what each step did, told from how the commands on offer changed.
import { type Command, fullName, toCommand } from "../../procedures/command.js";
import { overlap, paddedWords, wordsOf } from "../../search/terms.js";

/** Two texts that share this much of their words describe the same sort of thing. */
const LIKE_TEXTS = 0.5;

/** An observation, and the action that gave it. The first of a trial has none. */
export interface Seen {
  action?: string;
  text: string;
  actions?: readonly string[];
}

/** A step that was taken. */
export interface Moment {
  command: Command;
  text: string;
  before: readonly Command[];
  after: readonly Command[];
  /** The commands on offer are others than before. */
  isChange: boolean;
  /** It told of a thing, and put that on offer for the first time. */
  reveals: boolean;
  /** It changed the offers about some things that it did not name for those about others. */
  leaves: boolean;
  /** It put back on offer the step that its verb took last, as leaving a place does. */
  returns: boolean;
  /** It put back on offer an earlier step with the same things. */
  undoes: boolean;
  /** It failed, but a later step dealt with what it names, as opening the door to the east does with going east. */
  isCleared: boolean;
  /** It reads like the opening or an arrival, and unlike the text before it. */
  isLikeArrival: boolean;
  /** Where it was taken, and where it led. */
  from: string;
  to: string;
}

export const objectOf = ({ things: [first] }: Command): string => (first ? fullName(first) : "");

export const thingsOf = ({ things }: Command): string => things.map(fullName).join();

/** Whether one command deals with what stands in the way of another. */
export const clears = (command: Command, blocked: Command): boolean =>
  blocked.things.length === 1 && command.things.slice(1).map(fullName).includes(objectOf(blocked));

export function isSameOffer(a: readonly Command[], b: readonly Command[]): boolean {
  const inB = new Set(b);
  return a.length === b.length && a.every((command) => inB.has(command));
}

/** A place is known by the first sentence about it that is not about the way there. */
function placeIn(text: string, command?: Command): string {
  const named = command?.things.map(({ name }) => ` ${name} `) ?? [];
  const isOwn = (sentence: string): boolean =>
    /[\p{L}\d]/u.test(sentence) && !named.some((name) => paddedWords(sentence).includes(name));
  return (text.split(/(?<=[.!?。])\s+|\n/).find(isOwn) ?? text).trim();
}

const shapeOf = (text: string): string[] => [...new Set(wordsOf(text.replace(/\d+/g, "0")))];

export class Survey {
  /** The steps of each trial, of which the last is under way. */
  private readonly walks: Moment[][] = [];
  private readonly commands = new Map<string, Command>();
  private readonly arrivals: string[][] = [];
  private objectsSeen = new Set<string>();
  private readonly stems = new Set<string>();
  private start = "";
  /** Verbs whose steps have brought things to light. */
  readonly revealing = new Set<string>();
  /** Verbs whose steps go to another place. */
  readonly moving = new Set<string>();
  offers: readonly Command[] = [];
  text = "";
  opening = "";

  /** `lookVerbs` are those with which other tasks searched. */
  constructor(private readonly lookVerbs = new Set<string>()) {}

  /** The steps of this trial. */
  get now(): readonly Moment[] {
    return this.walks.at(-1) ?? [];
  }

  /** Those of the earlier trials too. */
  get all(): Moment[] {
    return this.walks.flat();
  }

  get place(): string {
    return this.now.at(-1)?.to ?? this.start;
  }

  add({ action, text, actions = [] }: Seen): void {
    const after = actions.map((each) => this.commandOf(each));
    if (action === undefined) {
      this.walks.push([]);
      this.objectsSeen = new Set();
      this.opening = text;
      this.start = placeIn(text);
      this.arrivals.push(shapeOf(this.start));
    } else this.walks.at(-1)?.push(this.momentOf(this.commandOf(action), text, after));
    for (const offer of after) this.objectsSeen.add(objectOf(offer));
    [this.offers, this.text] = [after, text];
    this.locate();
  }

  private commandOf(text: string): Command {
    const known = this.commands.get(text);
    if (known) return known;
    const command = toCommand(text);
    this.commands.set(text, command);
    for (const stem of command.things.flatMap(({ stems }) => stems)) this.stems.add(stem);
    return command;
  }

  private momentOf(command: Command, text: string, after: readonly Command[]): Moment {
    const before = this.offers;
    const told = paddedWords(text);
    const [kept, named] = [new Set(after), command.things.map(fullName)];
    const words = shapeOf(placeIn(text, command));
    const isOther =
      (known: Set<Command>) =>
      (offer: Command): boolean =>
        !known.has(offer) && !named.includes(objectOf(offer));
    const former = this.now.findLast((each) => each.command.verb === command.verb)?.command;
    const moment = {
      command,
      text,
      before,
      after,
      isChange: !isSameOffer(before, after),
      reveals: after
        .map(objectOf)
        .some((name) => name && !this.objectsSeen.has(name) && told.includes(` ${name} `)),
      leaves: before.some(isOther(kept)) && after.some(isOther(new Set(before))),
      returns: former !== undefined && kept.has(former) && !before.includes(former),
      isLikeArrival:
        text !== this.text && this.arrivals.some((each) => overlap(each, words) >= LIKE_TEXTS),
      undoes: this.now.some(
        (each) =>
          each.command.verb !== command.verb &&
          thingsOf(each.command) === thingsOf(command) &&
          kept.has(each.command) &&
          !before.includes(each.command),
      ),
      isCleared: false,
      from: "",
      to: "",
    };
    const here = this.now.filter(({ to }) => to === this.place);
    const last = here.at(-1);
    if (!here.some((each) => each.command === command))
      for (const each of this.all.filter(({ to }) => to === this.place))
        each.isCleared ||= each.from === each.to && !each.isChange && clears(command, each.command);
    const wasCleared = here.some((each) => each.command === command && each.isCleared);
    if (last && wasCleared && moment.isChange) this.revealing.add(last.command.verb);
    // What most of the first commands have in common is how one gets about, or at least looks about.
    const [opening = moment] = this.now;
    const siblings = opening.before.filter(({ verb }) => verb === command.verb).length;
    if (
      moment.isChange &&
      siblings > Math.max(3, opening.before.length / 2) &&
      this.lookVerbs.size === 0
    )
      this.lookVerbs.add(command.verb);
    if (moment.reveals) this.revealing.add(command.verb);
    if (moment.reveals && moment.leaves) this.arrivals.push(words);
    return moment;
  }

  /** What is learned of a verb holds for its earlier steps too, so all are placed again. */
  private locate(): void {
    const places = new Set([this.start]);
    for (const { command, text, leaves, returns, isLikeArrival } of this.all) {
      const place = placeIn(text, command);
      const isElsewhere = isLikeArrival && !places.has(place);
      if (isElsewhere || returns || (leaves && this.mayLook(command.verb)))
        this.moving.add(command.verb);
      if (this.moving.has(command.verb)) places.add(place);
    }
    for (const walk of this.walks) {
      let place = this.start;
      for (const moment of walk) {
        const { command, text, isChange, isLikeArrival } = moment;
        moment.from = place;
        if (this.moving.has(command.verb) && (isChange || isLikeArrival))
          place = placeIn(text, command);
        moment.to = place;
      }
    }
  }

  /** Whether a verb's steps are known to be a way of searching. */
  searches(verb: string): boolean {
    return this.revealing.has(verb) || this.moving.has(verb);
  }

  /** Whether they are, or were for another task. */
  mayLook(verb: string): boolean {
    return this.searches(verb) || (this.lookVerbs.has(verb) && !this.isFutile(verb));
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
    const object = objectOf(command);
    return [...this.commands.values()].some(
      (each) =>
        (this.moving.has(each.verb) || this.lookVerbs.has(each.verb)) &&
        object !== "" &&
        objectOf(each) === object,
    );
  }

  /** Whether a word is part of the name of something that has been on offer. */
  knows(stem: string): boolean {
    return this.stems.has(stem);
  }

  /** Its steps have been tried, and each changed nothing, or only took back another. */
  isFutile(verb: string): boolean {
    const own = this.all.filter(({ command }) => command.verb === verb);
    if (own.length === 0 || this.searches(verb)) return false;
    if (own.some(({ isChange, undoes }) => isChange && !undoes)) return false;
    const tried = new Set(own.map(({ command }) => command));
    const isAllTried = [...this.commands.values()].every(
      (each) => each.verb !== verb || tried.has(each),
    );
    // One way that is blocked says nothing of the others, and a procedure's verb may work unseen.
    return (
      (isAllTried && own.every(({ command }) => command.things.length < 2 && tried.size === 1)) ||
      own.some(({ undoes }) => undoes) ||
      (tried.size > 1 && !this.lookVerbs.has(verb))
    );
  }

  /** It changed nothing when things stood as they do now. */
  isIdle(command: Command): boolean {
    // A look may have an effect that cannot be seen, which a reset takes back.
    const moments = this.mayLook(command.verb) ? this.now : this.all;
    const own = moments.filter((each) => each.command === command && each.to === this.place);
    const idle = own.filter(
      ({ from, to, isChange, isCleared, after }) =>
        from === to && !isCleared && !isChange && isSameOffer(after, this.offers),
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
