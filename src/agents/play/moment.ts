// What one step did, told from its text and from how the commands on offer changed.
import { type Command, fullName, objectOf } from "../../procedures/command.js";
import { overlap, paddedWords, wordsOf } from "../../search/terms.js";

/** Two texts that share this much of their words describe the same sort of thing. */
const LIKE_TEXTS = 0.5;
const SENTENCE_END = /(?<=[.!?。])\s+|\n/;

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
  /** The place that its text names, if it is an arrival. */
  sign: string;
  /** Where it was taken, and where it led. */
  from: string;
  to: string;
}

export const thingsOf = ({ things }: Command): string => things.map(fullName).join();

/** Whether one command deals with what stands in the way of another. */
export const clears = (command: Command, blocked: Command): boolean =>
  blocked.things.length === 1 && command.things.slice(1).map(fullName).includes(objectOf(blocked));

export function isSameOffer(a: readonly Command[], b: readonly Command[]): boolean {
  const inB = new Set(b);
  return a.length === b.length && a.every((command) => inB.has(command));
}

/** A place is known by the first sentence about it that is not about the way there. */
export function placeIn(text: string, command?: Command): string {
  const named = command?.things.map(({ name }) => ` ${name} `) ?? [];
  const isOwn = (sentence: string): boolean =>
    /[\p{L}\d]/u.test(sentence) && !named.some((name) => paddedWords(sentence).includes(name));
  return (text.split(SENTENCE_END).find(isOwn) ?? text).trim();
}

/** Whether the text begins by speaking of the command's object as a place, and not as a direction. */
function isNamedPlace(text: string, command: Command): boolean {
  const [{ name, label } = { name: "" }] = command.things;
  const first = paddedWords(text.split(SENTENCE_END, 1)[0] ?? "");
  return first.includes(label ? ` ${name} ${label} ` : ` the ${name} `);
}

export const shapeOf = (text: string): string[] => [...new Set(wordsOf(text.replace(/\d+/g, "0")))];

/** What is known before a step. */
export interface Past {
  /** The trial's steps so far. */
  walk: readonly Moment[];
  offers: readonly Command[];
  text: string;
  /** All that the trial's offers have acted on. */
  objects: ReadonlySet<string>;
  /** The shapes of texts that are known to name places. */
  arrivals: readonly string[][];
}

/** It has no place yet. */
export function toMoment(
  command: Command,
  text: string,
  after: readonly Command[],
  past: Past,
): Moment {
  const { walk, offers: before, objects, arrivals } = past;
  const [had, has] = [new Set(before), new Set(after)];
  const isBack = (each: Command): boolean => has.has(each) && !had.has(each);
  const named = command.things.map(fullName);
  const isOther = (offer: Command): boolean => !named.includes(objectOf(offer));
  const told = paddedWords(text);
  const isNamed = isNamedPlace(text, command);
  const shape = shapeOf(placeIn(text, isNamed ? undefined : command));
  const former = walk.findLast((each) => each.command.verb === command.verb)?.command;
  return {
    command,
    text,
    before,
    after,
    isChange: !isSameOffer(before, after),
    reveals: after
      .map(objectOf)
      .some((name) => name && !objects.has(name) && told.includes(` ${name} `)),
    leaves:
      before.some((offer) => !has.has(offer) && isOther(offer)) &&
      after.some((offer) => !had.has(offer) && isOther(offer)),
    returns: former !== undefined && isBack(former),
    undoes: walk.some(
      ({ command: other }) =>
        other.verb !== command.verb && thingsOf(other) === thingsOf(command) && isBack(other),
    ),
    isCleared: false,
    isLikeArrival:
      text !== past.text && arrivals.some((each) => overlap(each, shape) >= LIKE_TEXTS),
    sign: isNamed ? objectOf(command) : placeIn(text, command),
    from: "",
    to: "",
  };
}

export const wasBlocked = ({ from, to, isChange }: Moment): boolean => from === to && !isChange;
