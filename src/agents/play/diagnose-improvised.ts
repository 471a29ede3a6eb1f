// The diagnosis of a trial in which the model chose what to do.
import { type Command, objectOf } from "../../procedures/command.js";
import type { Change, Diagnosis } from "../../prompts/diagnosis.js";
import { stemOf } from "../../search/terms.js";
import { type Aftermath, listed, quoted, searchFacts } from "./facts.js";
import type { Goal } from "./goal.js";
import type { Moment } from "./moment.js";
import type { Plan } from "./plan.js";

const MAX_CHANGES = 4;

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

export function ofImprovising(aftermath: Aftermath): Diagnosis<Plan> {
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
