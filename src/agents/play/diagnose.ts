// The facts of a lost trial, and the ways in which the next one could differ.
import { type Fit, isExact, outlineOf, restated } from "../../procedures/fit.js";
import type { Change, Diagnosis } from "../../prompts/diagnosis.js";
import { termsOf } from "../../search/terms.js";
import type { Follower } from "./follow.js";
import { actsOnTask, type Limits } from "./improvise.js";
import { type Moment, objectOf, type Survey } from "./survey.js";

const MAX_LISTED = 12;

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
  goal: string;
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

function ofImprovising({ goal, plan, survey }: Aftermath): Diagnosis<Plan> {
  const terms = new Set(termsOf(goal));
  const deeds = survey.now.filter(({ command }) => !survey.searches(command.verb));
  const own = deeds.filter(({ command }) => actsOnTask(command, terms));
  const strays = deeds.filter(({ command, isChange }) => isChange && !actsOnTask(command, terms));
  const used = new Set(own.flatMap(({ command }) => termsOf(command.text)));
  const offered = survey.all.flatMap(({ after }) => after);
  const isKnown = offered.some((offer) => actsOnTask(offer, terms));
  const unused = goal
    .split(/[^\p{L}\d]+/u)
    .filter((word) => termsOf(word).some((term) => !used.has(term)));
  const sightings = survey.all.filter(
    ({ command, before, after }) =>
      survey.searches(command.verb) &&
      after.some(
        (offer) =>
          !survey.searches(offer.verb) &&
          actsOnTask(offer, terms) &&
          objectOf(offer) !== objectOf(command) &&
          !before.some((each) => objectOf(each) === objectOf(offer)),
      ),
  );
  const facts = [
    own.length > 0 && `Done with the task's things: ${listed(own.map(quoted))}.`,
    isKnown && strays.length > 0 && `Done with other things: ${listed(strays.map(quoted))}.`,
    isKnown && unused.length > 0 && `No step dealt with: ${listed(unused)}.`,
    ...searchFacts(survey, sightings, "A thing of the task"),
  ].filter((fact) => fact !== false);

  const base = {
    ...plan,
    procedure: undefined,
    keepsToTask: isKnown && strays.length > 0 ? true : plan.keepsToTask,
  };
  const leaveAlone = base.keepsToTask ? " Leave other things alone." : "";
  const turns = (isKnown ? own : deeds).filter(({ isChange }) => isChange || isKnown);
  const changes = turns.slice(1, 5).map((moment, at): Change<Plan> => {
    const redo = turns.slice(0, at + 1).map(({ command }) => command.text);
    return {
      text: `Do ${listed(redo.map((text) => `"${text}"`))} again, but then something other than ${quoted(moment)}.${leaveAlone}`,
      plan: { ...base, redo, avoid: [...(plan.avoid ?? []), moment.command.text] },
    };
  });
  const [first] = turns;
  if (changes.length === 0) {
    const redo = first && isKnown ? [first.command.text] : [];
    // With nothing else to go by, the next trial at least starts otherwise.
    const start = survey.moving.size === 0 || !isKnown ? (first ?? survey.now[0]) : undefined;
    changes.push({
      text: `${redo[0] ? `Do "${redo[0]}" again. ` : ""}${start && !redo[0] ? `Do something other than ${quoted(start)}.` : "Search where nobody has."}${leaveAlone}`,
      plan: {
        ...base,
        redo,
        avoid: [...(plan.avoid ?? []), ...(start && !redo[0] ? [start.command.text] : [])],
      },
    });
  }
  return { facts, changes };
}

export function diagnose(aftermath: Aftermath): Diagnosis<Plan> {
  const { plan, follower, survey, isLost } = aftermath;
  const { facts, changes } =
    plan.procedure && follower ? ofProcedure(aftermath, follower) : ofImprovising(aftermath);
  const fatal = isLost ? survey.now.at(-1) : undefined;
  if (!fatal) return { facts, changes };
  const avoid = [...(plan.avoid ?? []), fatal.command.text];
  return {
    facts: [`${quoted(fatal)} ended the trial.`, ...facts],
    changes: [{ text: `Do not ${quoted(fatal)}.`, plan: { ...plan, avoid } }],
  };
}
