import type { Brief } from "./brief.js";
import { isRecord } from "./codec.js";
import { correctionAfter } from "./correction.js";
import { ReflexionError } from "./errors.js";
import type { EventBody, Role, RunSetUp } from "./events.js";
import { fingerprint } from "./hash.js";
import { judge } from "./judge.js";
import { freshSample, type Move } from "./move.js";
import type { Actor, ActorInput, Critic, Memory, Reflector, Shorten } from "./roles.js";
import type { RunFrame } from "./run-frame.js";
import { RunMemory } from "./run-memory.js";
import { Step } from "./step.js";
import type { MoveMade, Stop, StrategyRole } from "./strategy.js";
import { asText, estimateTokens } from "./text.js";
import { type Attempt, type JudgedTrial, type Trial, toAct } from "./trial.js";
import { toVerdict, unjudged, type Verdict } from "./verdict.js";
import { isDoubted, latestVotes, leadIn, votesIn } from "./votes.js";
import { fitReflections, type Summariser } from "./window.js";

export const CUT_OFF =
  "The answer was cut off before its end. Give a shorter one, or allow more output tokens.";

export interface Roles<Task, Output> {
  actor: Actor<Task, Output>;
  critic: Critic<Task, Output>;
  strategy: StrategyRole;
  /** Without one, a trial's feedback stands in for its reflection. */
  reflector?: Reflector<Task, Output>;
  summariser?: Summariser;
  memory?: Memory<Task>;
  shorten?: Shorten;
  /** The lead in votes that the critic asks for, if the samples that it needs may be made side by side. */
  lead?: number;
  criticVersion?: string;
  setUp: RunSetUp;
  reflectionWindow: number;
  /** A trial made elsewhere, taken as the first with its verdict. */
  firstTrial?: Attempt<Output> & { verdict: Verdict };
}

type ActEvent<Output> = Extract<EventBody<Output>, { type: "attempt" | "gave-up" }>;

/** One task's trials, and each thing that the loop does to them as a journaled step. */
export class Run<Task, Output> {
  readonly trials: Trial<Output>[] = [];
  readonly maxTrials: number;
  readonly memory: RunMemory<Task>;
  private readonly trialByFingerprint = new Map<string, Trial<Output>>();
  private readonly reflections: string[] = [];
  private readonly moves: Move[] = [];
  /** Samples that are under way beside an earlier trial, by their number. */
  private readonly startedEarly = new Map<number, { move: Move; act: Promise<ActEvent<Output>> }>();

  constructor(
    private readonly brief: Brief<Task>,
    private readonly roles: Roles<Task, Output>,
    private readonly frame: RunFrame,
  ) {
    this.maxTrials = frame.settings.maxTrials;
    this.memory = new RunMemory(brief, roles.memory, roles.shorten);
  }

  private get last(): JudgedTrial<Output> {
    return this.trials.at(-1) as JudgedTrial<Output>;
  }

  private step(trial: number, role: Role, name: string = role, move?: Move): Step {
    const { settings, path } = this.frame;
    const { models } = settings;
    const own = role === "actor" || role === "critic" ? models[role] : models.reflector;
    return new Step(this.frame, `${path}${trial}/${name}`, {
      trial,
      role,
      model: move?.model ? settings.resolveModel(move.model) : own,
      temperature: move && (move.temperature ?? settings.temperature),
    });
  }

  async recall(feedback?: string): Promise<void> {
    const trial = this.trials.length + 1;
    await this.memory.recall(this.step(trial, "memory", "recall"), feedback);
    if (trial === 1) await this.memory.recallExamples(this.step(trial, "memory", "examples"));
  }

  async act(move: Move): Promise<ActEvent<Output>> {
    const trial = this.trials.length + 1;
    this.moves.push(move);
    await this.step(trial, "actor", "start").once(() => ({ type: "trial-start", trial, move }));
    const early = this.startedEarly.get(trial);
    if (early) return early.act;
    const act = this.callActor(trial, move);
    if (move.show.length === 0) this.startOtherSamples(trial, freshSample(move));
    return act;
  }

  /** Starts only those that will be needed even if every one of them votes for the leading answer. */
  private startOtherSamples(trial: number, move: Move): void {
    const needed = (this.roles.lead ?? 0) - leadIn(latestVotes(this.trials));
    for (let next = trial + 1; next < trial + needed && next <= this.maxTrials; next++) {
      const act = this.callActor(next, move);
      // Its error is thrown when its turn comes, which it may never do.
      act.catch(() => {});
      this.startedEarly.set(next, { move, act });
    }
  }

  private callActor(trial: number, move: Move): Promise<ActEvent<Output>> {
    const step = this.step(trial, "actor", "actor", move);
    return step.once(async (): Promise<ActEvent<Output>> => {
      if (trial === 1 && this.roles.firstTrial) {
        const { output, trace, state, reflection, failure } = this.roles.firstTrial;
        return { type: "attempt", trial, attempt: { output, trace, state, reflection, failure } };
      }
      const act = toAct(await this.roles.actor(await this.actorInput(move, step), step));
      if ("gaveUp" in act) return { type: "gave-up", trial, reason: act.gaveUp };
      const { attempt } = act;
      const cutOff = step.replies.some(
        ({ finish, text }) => finish === "length" && text === attempt.output,
      );
      return {
        type: "attempt",
        trial,
        attempt: cutOff ? { ...attempt, failure: CUT_OFF } : attempt,
      };
    });
  }

  private async actorInput(
    { show, varyPrompt }: Move,
    step: Step,
  ): Promise<ActorInput<Task, Output>> {
    return {
      ...this.brief,
      ...this.memory.current,
      reflections: show.includes("reflections") ? await this.window(step) : [],
      ...(show.includes("last-attempt") && { lastAttempt: this.last.output }),
      ...(show.includes("feedback") && { feedback: this.last.verdict.feedback }),
      ...(varyPrompt && { sampleNumber: step.trial }),
      trials: [...this.trials],
    };
  }

  /** The latest reflections, within half of what the brief leaves of the actor's prompt. */
  private async window(actor: Step): Promise<readonly string[]> {
    const { summariser, reflectionWindow } = this.roles;
    const latest = this.reflections.slice(-reflectionWindow);
    if (!summariser || !actor.model || latest.length <= 1) return latest;
    const room = ((await actor.promptRoom()) - estimateTokens(asText(this.brief))) / 2;
    return fitReflections(latest, room, (older, tokens) =>
      summariser(older, tokens, this.step(actor.trial, "reflector", "summary")),
    );
  }

  async critique(attempt: Attempt<Output>): Promise<Trial<Output>> {
    const earlier = [...this.trials];
    const number = earlier.length + 1;
    // Listed before it is judged, so that a stop during the critique does not lose it.
    const trial: Trial<Output> = {
      number,
      ...attempt,
      verdict: unjudged("The run stopped before this trial was judged."),
    };
    this.trials.push(trial);
    const original = correctionAfter(earlier) ? undefined : this.findOriginal(trial);
    if (original) trial.repeatOf = original.number;

    const step = this.step(number, "critic");
    const decide = (): Verdict | Promise<Verdict> => {
      if (original) return original.verdict;
      if (number === 1 && this.roles.firstTrial) return this.roles.firstTrial.verdict;
      if (attempt.failure === undefined) {
        return judge(this.roles.critic, { ...this.brief, ...attempt, trials: earlier }, step);
      }
      return toVerdict({ passed: false, feedback: attempt.failure }, step.threshold, "check");
    };
    const { verdict } = await step.once(async () => ({
      type: "verdict",
      trial: number,
      verdict: await decide(),
      ...(original && { repeatOf: original.number }),
    }));
    trial.verdict = verdict;
    return trial;
  }

  private findOriginal(trial: Trial<Output>): Trial<Output> | undefined {
    const { output, state, failure } = trial;
    // An actor that returns nothing works by side effects, which cannot be compared.
    if (output === undefined && state === undefined) return undefined;
    const print = fingerprint([output, state, failure]);
    if (print === undefined) return undefined;
    const original = this.trialByFingerprint.get(print);
    // To give a counted answer again is a further vote, and so needs a new verdict.
    if (original && !votesIn(original.verdict) && !isDoubted(original.verdict)) return original;
    this.trialByFingerprint.set(print, trial);
    return undefined;
  }

  async decide(): Promise<Move | Stop> {
    const trial = this.trials.length;
    const early = this.startedEarly.get(trial + 1);
    if (early) return early.move;
    const { meter, settings } = this.frame;
    const step = this.step(trial, "strategy");
    const { value } = await step.once(async () => {
      const value = await this.roles.strategy.decide(
        {
          trials: [...this.trials] as JudgedTrial<Output>[],
          usage: meter.usage,
          escalateTo: settings.models.escalateTo?.id,
          moves: [...this.moves],
          maxTrials: this.maxTrials,
        },
        step,
      );
      if (isRecord(value) && ("stop" in value || Array.isArray(value.show))) {
        return { type: "effect", trial, role: "strategy", kind: "move", value };
      }
      throw new ReflexionError("role", "A strategy must return { show: [...] } or { stop }.");
    });
    return value;
  }

  async reflect(): Promise<void> {
    const { last: trial, roles } = this;
    // A repeat has the same attempt and feedback as its original, and so the same diagnosis.
    const known = trial.reflection ?? this.trials[(trial.repeatOf ?? 0) - 1]?.reflection;
    const step = this.step(trial.number, "reflector");
    const { text } = await step.once(async () => {
      const reflections = this.reflections.slice(-roles.reflectionWindow);
      const text =
        known ??
        (roles.reflector
          ? await roles.reflector({ ...this.brief, trial, reflections }, step)
          : trial.verdict.feedback);
      if (typeof text === "string") return { type: "reflection", trial: trial.number, text };
      throw new ReflexionError("role", "A reflector must return text.");
    });
    if (!text) return;
    trial.reflection = text;
    if (!this.reflections.includes(text)) this.reflections.push(text);
  }

  private movesMade(): MoveMade[] {
    const { journal, path } = this.frame;
    const used = (trial: number, role: Role): number =>
      journal.tokensUnder(`${path}${trial}/${role}/`);
    // What follows a person's correction says nothing of the model's moves.
    const corrected = this.trials.findIndex((trial) => correctionAfter([trial]));
    return this.trials.slice(0, corrected < 0 ? undefined : corrected + 1).map((trial, at) => {
      const actorTokens = used(at + 1, "actor");
      const tokens = used(at, "reflector") + actorTokens + used(at + 1, "critic");
      return { move: this.moves[at] as Move, trial, tokens, actorTokens };
    });
  }

  async learn(): Promise<void> {
    const step = this.step(this.trials.length, "memory", "learn");
    await this.roles.strategy.learn?.(this.movesMade(), step);
    await this.memory.learn(step, this.trials, this.moves.at(-1)?.model);
  }
}
