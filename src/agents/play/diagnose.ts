// The facts of a lost trial, and the ways in which the next one could differ.
import type { Command } from "../../procedures/command.js";
import { type Fit, isExact, outlineOf, restated } from "../../procedures/fit.js";
import type { Change, Diagnosis } from "../../prompts/diagnosis.js";
import { stemOf } from "../../search/terms.js";
import type { Follower } from "./follow.js";
import type { Goal } from "./goal.js";
import type { Limits } from "./improvise.js";
import { type Moment, objectOf, type Survey } from "./survey.js";

const MAX_LISTED = 12;
const MAX_CHANGES = 4;

/** How a trial is to go. */
export interface Plan extends Limits {
  /** The example whose procedure is followed. */
  procedure?: string;
  /** Stages of it to leave out. */
  skipped?: readonly number[];
  /** Without one: steps of an earlier trial, to take again before anything else. */
  redo?: readonly string[];
}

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

function listed(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - MAX_LISTED;
  return distinct.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

const quoted = ({ command }: Moment): string => `"${command.text}"`;

function searchFacts(survey: Survey, sightings: readonly Moment[], thing: string): string[] {
  const seenAt = new Set(sightings.map(({ command }) => objectOf(command)));
  const vain = survey.all
    .flatMap(({ command }) => (survey.searches(command.verb) ? objectOf(command) : []))
    .filter((place) => place && !seenAt.has(place));
  return [
    vain.length > 0 && `Searched in vain: ${listed(vain)}.`,
    sightings.length > 0 && `${thing} was seen after ${listed(sightings.map(quoted))}.`,
  ].filter((fact) => fact !== false);
}

function ofProcedure({ plan, survey, untried }: Aftermath, follower: Follower): Diagnosis<Plan> {
  const { fit, stage, sought } = follower;
  const switches = (isOther: (other: Fit) => boolean): Change<Plan>[] =>
    [...untried]
      .filter(([, other]) => isOther(other))
      .map(([procedure, other]) => ({
        text: `Follow the procedure for "${restated(other)}".`,
        plan: { ...plan, procedure, skipped: [] },
      }));
  const freely = {
    text: "Follow no procedure.",
    plan: { ...plan, procedure: undefined, skipped: [] },
  };
  if (!stage || !sought) {
    const others = switches(() => true);
    return {
      facts: [`Every step was taken (${outlineOf(fit)}), and that did not reach the goal.`],
      changes: others.length > 0 ? others : [freely],
    };
  }
  const { sightings, looks } = follower;
  const facts = [
    `"${sought.step}" never became possible.`,
    ...searchFacts(survey, sightings, `"${sought.thing ?? sought.step}"`),
  ];
  const goOn = {
    text: "Keep the procedure, go straight to what was found, and search only where nobody has.",
    plan,
  };
  // The steps ran out in a search that had got nowhere near its end, or had just succeeded.
  const isUnfinished = looks.length > 0 && (sought.thing !== undefined || isExact(fit));
  if (isUnfinished || (sightings.length > 0 && !follower.hasLookedAgain))
    return { facts, changes: [goOn] };
  const at = fit.procedure.stages.indexOf(stage);
  const skip = {
    text: `Leave out the step "${sought.step}".`,
    plan: { ...plan, skipped: [...(plan.skipped ?? []), at] },
  };
  // A procedure with the same step would stop at it too.
  const others = switches((other) =>
    other.procedure.stages.every(({ step }) => step.verb !== stage.step.verb),
  );
  const isLast = (plan.skipped?.length ?? 0) + 1 >= fit.procedure.stages.length;
  return {
    facts,
    changes: [...others, ...(looks.length > 0 ? [goOn] : []), ...(isLast ? [] : [skip]), freely],
  };
}

/** The task names nothing that the world has, so any step may matter: the next trial parts from this one. */
function ofWandering({ plan, survey }: Aftermath): Diagnosis<Plan> {
  const deeds = survey.now.filter(
    ({ command, isChange }) =>
      isChange && !survey.mayLook(command.verb) && !survey.isFutile(command.verb),
  );
  const facts = [
    ...(deeds.length > 0 ? [`Done: ${listed(deeds.map(quoted))}.`] : []),
    ...searchFacts(survey, [], ""),
  ];
  const suspects = deeds.length > 0 || survey.moving.size > 0 ? deeds : survey.now;
  const distinct = suspects.filter(
    (each, at) => suspects.findIndex(({ command }) => command === each.command) === at,
  );
  // Of a step with a place or a tool there are mostly others to try. Without the rest, there may be no way on.
  const placed = distinct.filter(
    ({ command }) =>
      command.things.length > 1 &&
      survey.now.some(
        ({ before }) =>
          before.includes(command) &&
          before.some((each) => each !== command && each.verb === command.verb),
      ),
  );
  const [first] = placed;
  if (first) {
    const fetched = deeds.find(({ command }) => objectOf(command) === objectOf(first.command));
    const redo = fetched && fetched !== first ? [fetched.command.text] : (plan.redo ?? []);
    const text = `Do something other than ${listed(placed.map(quoted))}.`;
    const avoid = [...(plan.avoid ?? []), ...placed.map(({ command }) => ({ text: command.text }))];
    return { facts, changes: [{ text, plan: { avoid, redo } }] };
  }
  const changes = distinct.slice(0, MAX_CHANGES).map((moment) => ({
    text: `Do something else before ${quoted(moment)}.`,
    plan: { ...plan, postpone: [...(plan.postpone ?? []), moment.command.text] },
  }));
  const goOn = { text: "Search where nobody has.", plan };
  return { facts, changes: changes.length > 0 ? changes : [goOn] };
}

/** The trial's steps with the task's things that each took up a further word of it. */
function advances(goal: Goal, deeds: readonly Moment[]): Moment[] {
  const kept: Moment[] = [];
  const left = (moments: readonly Moment[]): number =>
    goal.wordsBeyond(moments.map(({ command }) => command)).length;
  for (const deed of deeds) if (left([...kept, deed]) < left(kept)) kept.push(deed);
  return kept;
}

/** Offers that would have taken up a further word of the task, each with how many `advances` came before it. */
function chancesMissed({ goal, survey }: Aftermath, made: readonly Moment[]): Map<Command, number> {
  const left = goal.wordsBeyond(made.map(({ command }) => command));
  const chances = new Map<Command, number>();
  let before = 0;
  for (const moment of survey.now) {
    if (made.includes(moment)) before++;
    for (const offer of moment.after) {
      const isDeed = !survey.mayLook(offer.verb);
      const isChance =
        isDeed &&
        !survey.isPlace(offer) &&
        goal.namesObjectOf(offer) &&
        !goal.isContradictedBy(offer, survey) &&
        left.some((word) => !goal.wordsBeyond([offer]).includes(word));
      if (isChance && ![...chances.keys()].some(({ verb }) => verb === offer.verb))
        chances.set(offer, before);
    }
  }
  return chances;
}

function ofImprovising(aftermath: Aftermath): Diagnosis<Plan> {
  const { goal, plan, survey } = aftermath;
  const offered = survey.all.flatMap(({ after }) => after);
  if (plan.procedure || !survey.canLook || !offered.some((offer) => goal.namesObjectOf(offer)))
    return ofWandering(aftermath);
  const deeds = survey.now.filter(({ command }) => !survey.mayLook(command.verb));
  const strays = deeds.filter(
    ({ command, isChange }) => isChange && !goal.namesObjectOf(command) && !survey.isPlace(command),
  );
  const made = advances(
    goal,
    deeds.filter(({ command }) => goal.namesObjectOf(command) && !survey.isPlace(command)),
  );
  const texts = made.map(({ command }) => command.text);
  const seek = goal.wordsBeyond(made.map(({ command }) => command));
  const chances = [...chancesMissed(aftermath, made)].slice(0, MAX_CHANGES);
  const facts = [
    made.length > 0 && `Done with the task's things: ${listed(made.map(quoted))}.`,
    strays.length > 0 && `Done with other things: ${listed(strays.map(quoted))}.`,
    chances.length > 0 &&
      `On offer, and not taken: ${listed(chances.map(([{ text }]) => `"${text}"`))}.`,
    seek.length > 0 && `No step dealt with: ${listed(seek)}.`,
    ...(made.length === 0 ? searchFacts(survey, [], "") : []),
  ].filter((fact) => typeof fact === "string");

  const keepsToTask = plan.keepsToTask || strays.length > 0;
  const change = (redo: string[], later?: string): Change<Plan> => ({
    text: [
      redo.length > 0
        ? `Do ${listed(redo.map((text) => `"${text}"`))}.`
        : "Search where nobody has.",
      later && `Then do something else before "${later}".`,
      keepsToTask && "Leave alone what the task does not name.",
    ]
      .filter(Boolean)
      .join(" "),
    plan: {
      ...plan,
      redo,
      keepsToTask,
      postpone: later ? [later] : [],
      seek: redo.length > 0 ? seek : [],
    },
  });
  if (chances.length > 0)
    return {
      facts,
      changes: chances.map(([{ text }, at]) => change(texts.toSpliced(at, 0, text))),
    };
  // The steps ran out before it got to a thing that the task names.
  const isUnfinished = made.length < 2 || seek.some((word) => survey.knows(stemOf(word)));
  const turns = texts.slice(1).map((text, at) => change(texts.slice(0, at + 1), text));
  return { facts, changes: isUnfinished ? [change(texts)] : turns.reverse().slice(0, MAX_CHANGES) };
}

export function diagnose(aftermath: Aftermath): Diagnosis<Plan> {
  const { plan, follower, survey, isLost } = aftermath;
  const { facts, changes } =
    plan.procedure && follower && !follower.isOpen
      ? ofProcedure(aftermath, follower)
      : ofImprovising(aftermath);
  const fatal = isLost ? survey.now.at(-1) : undefined;
  if (!fatal) return { facts, changes };
  const avoid = [...(plan.avoid ?? []), { text: fatal.command.text, place: fatal.from }];
  return {
    facts: [`${quoted(fatal)} ended the trial.`, ...facts],
    changes: [{ text: `Do not ${quoted(fatal)} there.`, plan: { ...plan, avoid } }],
  };
}
