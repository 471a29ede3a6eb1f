// Where there is still something to find, and the way back to what was found.
import { type Command, fullName, objectOf } from "../../procedures/command.js";
import { paddedWords } from "../../search/terms.js";
import { clears, isSameOffer, type Moment, wasBlocked } from "./moment.js";
import type { Survey } from "./survey.js";

type IsLook = (command: Command) => boolean;
type Reach = "anywhere" | "relative" | "unknown";

/** Whether a verb's commands lead to one place from anywhere, or depend on where they are given. */
function reachOf(verb: string, survey: Survey): Reach {
  const first = new Map<Command, Moment>();
  let reach: Reach = "unknown";
  for (const moment of survey.all) {
    if (moment.command.verb !== verb || wasBlocked(moment)) continue;
    const earlier = first.get(moment.command) ?? moment;
    first.set(moment.command, earlier);
    // A way that is still there at its end, and is not what the place is called, is a direction.
    const { command, after, text } = moment;
    const isNamed = command.things.some(({ name }) => paddedWords(text).includes(` ${name} `));
    if (earlier.to !== moment.to || (after.includes(command) && !isNamed)) return "relative";
    if (earlier.from !== moment.from) reach = "anywhere";
  }
  return reach;
}

/** The first command on the shortest known way to a place for which `isGoal` holds. */
function firstStepTo(survey: Survey, isGoal: (place: string) => boolean): Command | undefined {
  const moments = survey.all;
  const firsts = new Map<string, number | undefined>([[survey.place, undefined]]);
  for (const [place, first] of firsts) {
    if (first !== undefined && isGoal(place)) {
      const { command: move } = moments[first] as Moment;
      // The way may need what was done here before it, such as opening its door.
      const preparations = moments.flatMap(({ command, from, to, isChange }, at) => {
        const isHere = from === survey.place && to === from && at < first && command !== move;
        const isFor = isChange
          ? clears(command, move) || at === first - 1
          : clears(command, move) && survey.mayLook(command.verb);
        const isDone = survey.now.some((each) => each.command === command && each.from === from);
        return isHere && isFor && !isDone ? command : [];
      });
      return [...preparations, move].find((command) => survey.offers.includes(command));
    }
    for (const [at, { from, to }] of moments.entries())
      if (from === place && !firsts.has(to)) firsts.set(to, first ?? at);
  }
  return undefined;
}

/** A command that leads straight to such a place, or else the first on the way to one. */
function wayTo(survey: Survey, isGoal: (place: string) => boolean): Command | undefined {
  const direct = survey.all.find(
    ({ command, from, to }) =>
      from !== to &&
      to !== survey.place &&
      survey.offers.includes(command) &&
      !survey.isIdle(command) &&
      (from === survey.place || reachOf(command.verb, survey) !== "relative") &&
      isGoal(to),
  );
  return direct?.command ?? firstStepTo(survey, isGoal);
}

/** The next command toward seeing again what a step showed; undefined if there is none, or it is seen. */
export function wayBackTo(moment: Moment, survey: Survey): Command | undefined {
  const isOffered = (command: Command): boolean =>
    survey.offers.includes(command) && !survey.isIdle(command);
  if (moment.to === survey.place)
    return moment.from === moment.to && isOffered(moment.command) ? moment.command : undefined;
  const way = wayTo(survey, (place) => place === moment.to);
  return way && isOffered(way) ? way : undefined;
}

/** A lone command that looks further into what the last step reached, such as opening it, or that gets past what blocked it. */
export function furtherLook(survey: Survey, looks: readonly Command[]): Command | undefined {
  const last = survey.now.at(-1);
  if (!last || !survey.mayLook(last.command.verb)) return undefined;
  const blocked = survey.now.at(-2);
  if (
    blocked?.isCleared &&
    clears(last.command, blocked.command) &&
    survey.offers.includes(blocked.command)
  )
    return blocked.command;
  const openers = wasBlocked(last) ? looks.filter((look) => clears(look, last.command)) : [];
  if (openers.length === 1 && !survey.isIdle(openers[0] as Command)) return openers[0];
  const own = looks.filter(
    (look) => objectOf(look) === objectOf(last.command) && look.verb !== last.command.verb,
  );
  return own.length === 1 && !last.before.includes(own[0] as Command) ? own[0] : undefined;
}

/** The steps among `searched` that leave nothing to look into where they led, by command. */
function thorough(
  survey: Survey,
  isLook: IsLook,
  searched: readonly Moment[],
): Map<Command, Moment[]> {
  const given = new Set(survey.all.map(({ command }) => command));
  const isLeft = (offer: Command, { command }: Moment): boolean =>
    !given.has(offer) &&
    isLook(offer) &&
    !survey.moving.has(offer.verb) &&
    objectOf(offer) === objectOf(command);
  const byCommand = new Map<Command, Moment[]>();
  for (const moment of searched) {
    const { command, after } = moment;
    if (survey.moving.has(command.verb) && after.some((offer) => isLeft(offer, moment))) continue;
    byCommand.set(command, [...(byCommand.get(command) ?? []), moment]);
  }
  return byCommand;
}

/**
 * The commands on offer that would search somewhere that `searched` has not. If there are none here,
 * the first step toward a place that has some.
 */
export function unsearched(survey: Survey, isLook: IsLook, searched: readonly Moment[]): Command[] {
  const byCommand = thorough(survey, isLook, searched);
  const reaches = new Map([...survey.moving].map((verb) => [verb, reachOf(verb, survey)]));
  /** A command whose reach is among `local` may lead somewhere new from each place. */
  const openAt = (place: string, offers: readonly Command[], local: Reach[]): Command[] => {
    const ways = new Set(
      offers
        .filter(({ verb, things }) => things.length === 1 && survey.mayLook(verb))
        .map(objectOf),
    );
    const isDone = (moment: Moment): boolean =>
      wasBlocked(moment)
        ? !moment.isCleared && moment.from === place && isSameOffer(moment.after, offers)
        : moment.from === place || !local.includes(reaches.get(moment.command.verb) ?? "relative");
    return offers.filter(
      (command) =>
        isLook(command) &&
        // What clears a way is done once that way proves blocked.
        !command.things.slice(1).some((thing) => ways.has(fullName(thing))) &&
        !(place === survey.place && survey.isIdle(command)) &&
        !byCommand.get(command)?.some(isDone),
    );
  };
  const doubted: Reach[] = ["relative", "unknown"];
  const sure = openAt(survey.place, survey.offers, ["relative"]);
  const here = sure.length > 0 ? sure : openAt(survey.place, survey.offers, doubted);
  // A place is searched through before it is left.
  const within =
    survey.moving.size > 0
      ? here.filter(({ verb, things }) => things.length > 0 && !survey.moving.has(verb))
      : [];
  if (within.length > 0) return within;
  if (here.length > 0) return withoutWayBack(here, survey);
  const lastOffers = new Map(survey.all.map(({ to, after }) => [to, after]));
  const way = wayTo(
    survey,
    (place) => openAt(place, lastOffers.get(place) ?? [], doubted).length > 0,
  );
  return way && !survey.isIdle(way) ? [way] : [];
}

/** A move that has once undone the latest one is left for last. */
function withoutWayBack(open: Command[], survey: Survey): Command[] {
  const moves = survey.all.filter(({ from, to }) => from !== to);
  const same = moves.filter(({ command }) => command === moves.at(-1)?.command);
  const back = moves.filter(({ from, to }) =>
    same.some((each) => each.from === to && each.to === from),
  );
  const others = open.filter((command) => !back.some((each) => each.command === command));
  return others.length > 0 ? others : open;
}
