// One trial's choices in a world that lists its commands.
import type { Example } from "../../core/examples.js";
import type { Context } from "../../core/roles.js";
import { actionsIn } from "../../procedures/command.js";
import { differenceOf } from "../../procedures/difference.js";
import {
  byFit,
  type Fit,
  filledStep,
  filledSteps,
  fitTo,
  isExact,
  isFar,
  outlineOf,
  shortFill,
} from "../../procedures/fit.js";
import { type Stage, toProcedure, workVerbsOf } from "../../procedures/procedure.js";
import { changeFor, type Diagnosis } from "../../prompts/diagnosis.js";
import { diagnose } from "./diagnose.js";
import { type Episode, episodeIn, seenIn } from "./episode.js";
import { Follower } from "./follow.js";
import { Goal } from "./goal.js";
import { Improviser } from "./improvise.js";
import type { Seen } from "./moment.js";
import { isAvoided, type Plan } from "./plan.js";
import { Asker, type Setting } from "./questions.js";
import { Survey } from "./survey.js";

/** The recalled procedures, filled with the task's words, by example and the best first. */
function fitsFor({ input, goal }: Setting): Map<string, Fit> {
  const fits = (input.examples ?? []).flatMap(({ id, task, output }) => {
    const actions = actionsIn(output);
    const fit = actions && fitTo(goal, toProcedure(task, actions));
    return fit && !isFar(fit) ? [[id, fit] as const] : [];
  });
  return new Map(fits.sort(([, a], [, b]) => byFit(a, b)));
}

/** The verbs that only ever led up to other steps. */
function lookVerbsOf(examples: readonly Example[]): Set<string> {
  const procedures = examples.map(({ task, output }) => toProcedure(task, actionsIn(output) ?? []));
  const deeds = new Set(procedures.flatMap(workVerbsOf));
  const leading = procedures.flatMap(({ approachVerbs }) => approachVerbs);
  return new Set(leading.filter((verb) => !deeds.has(verb)));
}

/** A task may name its place before its thing. The world tells which is which. */
function inOrder(fit: Fit, survey: Survey): Fit {
  const both = fit.procedure.stages.findLast(({ step }) => step.slots.length === 2);
  const [thing, place] = both?.step.slots.map(({ gap }) => gap) ?? [];
  if (thing === undefined || place === undefined) return fit;
  const [first = [], second = []] = [fit.fills[thing], fit.fills[place]];
  const isPlace = (words: readonly string[]): boolean =>
    survey.offers.some(
      (offer) => survey.mayLook(offer.verb) && offer.things[0]?.name === words.join(" "),
    );
  if (!isPlace(first) || isPlace(second)) return fit;
  return { ...fit, fills: fit.fills.with(thing, second).with(place, first) };
}

export class Chooser {
  private readonly survey: Survey;
  private readonly fits: Map<string, Fit>;
  private readonly asker: Asker;
  private hasBegun = false;
  private plan: Plan | undefined;
  private follower: Follower | undefined;
  private improviser: Improviser | undefined;
  /** How things stood when the procedure last came to a halt, and the model took over. */
  private halt: { stage: Stage | undefined; diagnosis: Diagnosis<Plan> } | undefined;

  constructor(
    private readonly setting: Setting,
    context: Context,
  ) {
    const { input } = setting;
    this.survey = new Survey(lookVerbsOf(input.examples ?? []));
    this.plan = changeFor<Plan>(input)?.plan;
    // A fresh sample knows nothing of the trials before it.
    if (this.plan) for (const seen of input.trials.flatMap(seenIn)) this.survey.add(seen);
    this.fits = fitsFor(setting);
    this.asker = new Asker(setting, this.survey, context);
  }

  get nearest(): Fit | undefined {
    return this.fits.values().next().value;
  }

  see(seen: Seen): void {
    this.survey.add(seen);
  }

  /** Of the procedures that fit equally well, the model picks. */
  private async firstPlan(): Promise<Plan> {
    const all = [...this.fits.values()];
    const [best] = all;
    if (!best) return {};
    const equals = all.filter((fit) => byFit(fit, best) === 0);
    const distinct = equals.filter(
      (fit, at) => equals.findIndex((other) => outlineOf(other) === outlineOf(fit)) === at,
    );
    const chosen = await this.asker.whichProcedure(distinct);
    return { procedure: [...this.fits.keys()][all.indexOf(chosen)] };
  }

  /** Leaves out what only the procedure's own task asked for, unless this one asks for it in other words. */
  private async adapted(plan: Plan): Promise<Plan> {
    const fit = this.fits.get(plan.procedure ?? "");
    if (!fit || plan.skipped) return plan;
    const { extra, unasked, further } = differenceOf(fit);
    const short = { ...fit, fills: fit.fills.map((_, gap) => [shortFill(fit, gap)]) };
    for (const at of unasked) {
      const { step } = fit.procedure.stages[at] as Stage;
      const thing = shortFill(fit, step.slots[0]?.gap ?? 0);
      for (const word of extra)
        if (await this.asker.makes(filledStep(step, short), thing, word))
          return { ...plan, skipped: [] };
    }
    return { ...plan, skipped: unasked, errand: further ? { word: further } : undefined };
  }

  private followerFor(plan: Plan): Follower | undefined {
    const { setting, survey, fits } = this;
    const { procedure, redo = [] } = plan;
    const own = redo.length > 0 ? fitTo(setting.goal, toProcedure(setting.goal, redo)) : undefined;
    const fit = procedure ? fits.get(procedure) : own;
    if (!fit) return undefined;
    const ordered = inOrder(fit, survey);
    if (procedure) setting.outline = filledSteps(ordered);
    return new Follower(ordered, plan, survey);
  }

  private get isHalted(): boolean {
    return this.halt !== undefined && this.halt.stage === this.follower?.stage;
  }

  async next(): Promise<string> {
    if (!this.hasBegun) {
      this.hasBegun = true;
      this.plan = await this.adapted(this.plan ?? (await this.firstPlan()));
      this.follower = this.followerFor(this.plan);
    }
    const { plan = {}, follower, asker } = this;
    const command = await follower?.next(asker);
    if (command && !isAvoided(plan, command, this.survey)) return command.text;
    if (plan.procedure && follower && !follower.isOpen && !this.isHalted)
      this.halt = { stage: follower.stage, diagnosis: this.diagnosis(false) };
    this.improviser ??= new Improviser(new Goal(this.setting.goal), plan, this.survey);
    return (await this.improviser.next(asker)).text;
  }

  /** The procedure that the trial set out to follow, and how that went. */
  get followed(): Episode["followed"] {
    const { plan, follower } = this;
    if (!plan?.procedure || !follower) return undefined;
    const isWhole = !plan.skipped?.length;
    return {
      id: plan.procedure,
      isExact: isWhole && isExact(follower.fit),
      wasEnough: !this.halt,
    };
  }

  diagnosis(isLost: boolean): Diagnosis<Plan> {
    if (this.halt && this.isHalted && !isLost) return this.halt.diagnosis;
    const { setting, plan = {}, survey, follower, fits } = this;
    const ids = setting.input.trials.map(({ state }) => episodeIn(state).followed?.id);
    const outlines = new Set(
      [...ids, plan.procedure].flatMap((id) => fits.get(id ?? "") ?? []).map(outlineOf),
    );
    const untried = new Map<string, Fit>();
    for (const [id, fit] of fits) {
      if (!outlines.has(outlineOf(fit))) untried.set(id, fit);
      outlines.add(outlineOf(fit));
    }
    return diagnose({ goal: new Goal(setting.goal), plan, survey, follower, untried, isLost });
  }
}
