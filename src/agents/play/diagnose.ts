// The facts of a lost trial, and the ways in which the next one could differ.
import { type Fit, isExact, outlineOf, restated } from "../../procedures/fit.js";
import type { Change, Diagnosis } from "../../prompts/diagnosis.js";
import { ofImprovising } from "./diagnose-improvised.js";
import { type Aftermath, listed, quoted, searchFacts } from "./facts.js";
import type { Follower } from "./follow.js";
import type { Plan } from "./plan.js";

/** With the changes that keep to the same procedure. */
function ofAllTaken(plan: Plan, { fit, stages, errand, hasCutShort }: Follower): Diagnosis<Plan> {
  const taken = outlineOf({ ...fit, procedure: { ...fit.procedure, stages } });
  const facts = [`Every step was taken (${taken}), and that did not reach the goal.`];
  const changes: Change<Plan>[] = [];
  if (plan.errand && errand?.state === "put off") {
    const { word } = plan.errand;
    facts.push(`No step for "${word}" was found by ${listed(errand.searched)}.`);
    changes.push({
      text: `Keep the procedure, and look everywhere else for a step for "${word}".`,
      plan: { ...plan, errand: { word, searched: errand.searched } },
    });
  }
  if (hasCutShort && !plan.isThorough && isExact(fit))
    changes.push({
      text: "Keep the procedure, and leave out none of the steps that lead up to the others.",
      plan: { ...plan, isThorough: true },
    });
  if (plan.skipped?.length)
    changes.push({
      text: "Keep the procedure, with the steps that were left out.",
      plan: { ...plan, skipped: [], errand: undefined },
    });
  return { facts, changes };
}

function ofProcedure(aftermath: Aftermath, follower: Follower): Diagnosis<Plan> {
  const { plan, survey, untried } = aftermath;
  const { fit, stage, sought } = follower;
  const switches = (isOther: (other: Fit) => boolean): Change<Plan>[] =>
    [...untried]
      .filter(([, other]) => isOther(other))
      .map(([procedure, other]) => ({
        text: `Follow the procedure for "${restated(other)}".`,
        plan: { ...plan, procedure, skipped: undefined, errand: undefined },
      }));
  // What the procedure got done with the task's own words is kept.
  const own = { avoid: plan.avoid, keepsToTask: true };
  const freely = ofImprovising({ ...aftermath, plan: own }).changes.map((change) => ({
    ...change,
    text: `Follow no procedure. ${change.text}`,
  }));
  if (!stage || !sought) {
    const { facts, changes } = ofAllTaken(plan, follower);
    // A search that was put off comes before any other procedure, which would need it too.
    const others = follower.errand?.state === "put off" ? [] : switches(() => true);
    const isAdapted = follower.errand !== undefined || Boolean(plan.skipped?.length);
    const all = [...changes, ...others];
    return { facts, changes: isAdapted || all.length === 0 ? [...all, ...freely] : all };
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
  const isNeeded = sought.thing !== undefined || isExact(fit) || stage === follower.stages.at(-1);
  const isUnfinished = looks.length > 0 && isNeeded;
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
    changes: [...others, ...(looks.length > 0 ? [goOn] : []), ...(isLast ? [] : [skip]), ...freely],
  };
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
