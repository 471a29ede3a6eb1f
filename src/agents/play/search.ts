// Where there is still something to find, and the way back to what was found.
import type { Command } from "../../procedures/command.js";
import { clears, isSameOffer, type Moment, objectOf, type Survey } from "./survey.js";

type Reach = "anywhere" | "relative" | "unknown";

const wasBlocked = ({ from, to, isChange }: Moment): boolean => from === to && !isChange;

/** Whether a verb's commands lead to one place from anywhere, or depend on where they are given. */
function reachOf(verb: string, survey: Survey): Reach {
  const first = new Map<Command, Moment>();
  let reach: Reach = "unknown";
  for (const moment of survey.all) {
    if (moment.command.verb !== verb || wasBlocked(moment)) continue;
    const earlier = first.get(moment.command) ?? moment;
    first.set(moment.command, earlier);
    if (earlier.to !== moment.to) return "relative";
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

/** The next command toward seeing again what a step showed; undefined if there is none, or it is seen. */
export function wayBackTo(moment: Moment, survey: Survey): Command | undefined {
  const isOffered = (command: Command): boolean =>
    survey.offers.includes(command) && !survey.isIdle(command);
  if (moment.to === survey.place)
    return moment.from === moment.to && isOffered(moment.command) ? moment.command : undefined;
  const direct = survey.all.find(
    ({ command, from, to }) =>
      to === moment.to &&
      from !== to &&
      isOffered(command) &&
      (from === survey.place || reachOf(command.verb, survey) !== "relative"),
  );
  const way = direct?.command ?? firstStepTo(survey, (place) => place === moment.to);
  return way && isOffered(way) ? way : undefined;
}

/** A lone command that looks further into what the last step reached, such as opening it. */
export function furtherLook(survey: Survey, looks: readonly Command[]): Command | undefined {
  const last = survey.now.at(-1);
  if (!last || !survey.mayLook(last.command.verb)) return undefined;
  const openers = wasBlocked(last) ? looks.filter((look) => clears(look, last.command)) : [];
  if (openers.length === 1 && !survey.isIdle(openers[0] as Command)) return openers[0];
  const own = looks.filter(
    (look) => objectOf(look) === objectOf(last.command) && look.verb !== last.command.verb,
  );
  return own.length === 1 && !last.before.includes(own[0] as Command) ? own[0] : undefined;
}

/**
 * The commands on offer that would search somewhere that `searched` has not. If there are none here,
 * the first step toward a place that has some.
 */
export function unsearched(
  survey: Survey,
  isLook: (command: Command) => boolean,
  searched: readonly Moment[],
): Command[] {
  const byCommand = new Map<Command, Moment[]>();
  const given = new Set(survey.all.map(({ command }) => command));
  // A place is not searched as long as it has something that was never looked into.
  const isShallow = ({ command, after }: Moment): boolean =>
    survey.moving.has(command.verb) &&
    after.some(
      (offer) =>
        !given.has(offer) &&
        isLook(offer) &&
        !survey.moving.has(offer.verb) &&
        objectOf(offer) === objectOf(command),
    );
  for (const moment of searched.filter((each) => !isShallow(each)))
    byCommand.set(moment.command, [...(byCommand.get(moment.command) ?? []), moment]);
  const reaches = new Map([...survey.moving].map((verb) => [verb, reachOf(verb, survey)]));
  const openAt = (place: string, offers: readonly Command[], doubt: Reach[]): Command[] =>
    offers.filter((command) => {
      if (!isLook(command)) return false;
      const isLocal = doubt.includes(reaches.get(command.verb) ?? "relative");
      const counts = (moment: Moment): boolean =>
        wasBlocked(moment)
          ? !moment.isCleared && moment.from === place && isSameOffer(moment.after, offers)
          : !isLocal || moment.from === place;
      // What clears a way is done once that way proves blocked.
      const isOpener = offers.some((way) => clears(command, way) && survey.mayLook(way.verb));
      return (
        !isOpener &&
        !(place === survey.place && survey.isIdle(command)) &&
        !byCommand.get(command)?.some(counts)
      );
    });
  const lastOffers = new Map(survey.all.map(({ to, after }) => [to, after]));
  for (const doubt of [["relative"], ["relative", "unknown"]] as Reach[][]) {
    const here = openAt(survey.place, survey.offers, doubt);
    if (here.length > 0) return withoutWayBack(here, survey);
    if (doubt.length === 1) continue;
    const hasMore = (place: string): boolean =>
      openAt(place, lastOffers.get(place) ?? [], doubt).length > 0;
    const way = firstStepTo(survey, hasMore);
    if (way && !survey.isIdle(way)) return [way];
  }
  return [];
}

/** A move that has once undone the latest one is left for last. */
function withoutWayBack(open: Command[], survey: Survey): Command[] {
  const moves = survey.all.filter(({ from, to }) => from !== to);
  const latest = moves.at(-1);
  const undoes = (command: Command): boolean =>
    moves.some((a) =>
      moves.some(
        (b) =>
          a.command === latest?.command &&
          b.command === command &&
          a.from === b.to &&
          a.to === b.from,
      ),
    );
  const others = open.filter((command) => !undoes(command));
  return others.length > 0 ? others : open;
}
