// Lets memory answer for a run, and holds its outputs to `maxError`.
import { type Gate, gatedCritic, gatedStrategy } from "../confidence/gate.js";
import { noting } from "../confidence/opinions.js";
import { remembering } from "../confidence/remembering.js";
import { memorySignals } from "../confidence/signals.js";
import { standingIn } from "../confidence/standings.js";
import type { Brief } from "../core/brief.js";
import { defineCritic, traitsOf } from "../core/critic-traits.js";
import { messageOf } from "../core/errors.js";
import { type Guess, leadOf } from "../core/examples.js";
import { drawFrom, hash, hashAttachment } from "../core/hash.js";
import type { Context, Critic } from "../core/roles.js";
import type { Roles } from "../core/run.js";
import type { Settings } from "../core/run-frame.js";
import { ownerKey } from "../core/scope.js";
import type { Store } from "../store/store.js";
import type { SolveOptions } from "./options.js";
import type { ResolvedRoles } from "./roles.js";

/** However low the threshold, a model is asked below this: its agreement tells more than it costs. */
const SURE = 0.87;

export interface Circumstances<Task> extends Pick<ResolvedRoles<Task>, "answering"> {
  brief: Brief<Task>;
  options: SolveOptions<Task, unknown>;
  settings: Settings;
  store: Store | undefined;
  /** Each output is one reply of the model, so memory's may take its place. */
  isReply: boolean;
  shownTrial?: number;
}

/** All that could change what is right, or how often. Reviews count only for their own. */
function setUpOf<Task>(
  { critic, setUp, memory }: Roles<Task, unknown>,
  { brief, options, settings }: Circumstances<Task>,
): string {
  const { actor, critic: judge, escalateTo } = settings.models;
  const shared = brief.documents.filter(({ isShared }) => isShared);
  return hash([
    ownerKey(settings),
    [
      actor?.id,
      judge?.id,
      escalateTo?.id,
      options.temperature,
      options.thinking,
      options.stepByStep,
    ],
    [setUp.instructions, setUp.template, memory?.instruction, setUp.schema],
    brief.messages?.filter(({ role }) => role === "system").map(({ content }) => content),
    shared.map(({ text, attachment }) => (attachment ? hashAttachment(attachment) : text)),
    [traitsOf(critic).identity, settings.threshold, "draft" in setUp, Boolean(options.actor)],
  ]);
}

/** A model critic can then recall what people made of like outputs. */
function withPrecedents<Task>({ critic, memory }: Roles<Task, unknown>): Critic<Task, unknown> {
  const recallPrecedents = memory?.recallPrecedents;
  if (!recallPrecedents) return critic;
  const shown: Critic<Task, unknown> = (submission, context) =>
    critic({ ...submission, recallPrecedents }, context);
  return defineCritic(shown, traitsOf(critic));
}

export function withConfidence<Task>(
  roles: Roles<Task, unknown>,
  circumstances: Circumstances<Task>,
): Roles<Task, unknown> {
  const { brief, options, settings, store, isReply, answering, shownTrial } = circumstances;
  const { memory } = roles;
  const { maxError, isLabelled = false } = options;
  const critic = withPrecedents(roles);
  const guess = async (context: Context): Promise<Guess | undefined> =>
    memory?.guess?.(brief, context).catch((error: unknown) => {
      context.signal.throwIfAborted();
      return void context.notice(`Memory could not be asked: ${messageOf(error)}`);
    });
  const asking = (isSure: (made: Guess, label: string) => Promise<boolean>): typeof roles.actor =>
    isReply && memory?.guess ? remembering(roles.actor, { guess, isSure, answering }) : roles.actor;
  if (maxError === undefined || !store) {
    const actor = asking(async (made, label) => leadOf(made, label) >= (memory?.sure ?? Infinity));
    return { ...roles, critic, actor };
  }

  const given = setUpOf(roles, circumstances);
  const standing: Gate["standing"] = async (made) => {
    const setUp = hash([given, made?.by]).slice(0, 16);
    return { ...(await standingIn(store.assessments, setUp, maxError)), setUp };
  };
  const actor = asking(async (made, label) => {
    const { confidenceOf, threshold } = await standing(made);
    const confidence = confidenceOf({ from: "memory", signals: memorySignals(made, label) });
    // Beside a faultless model, memory would otherwise never get the reviews that could bear it out.
    return confidence >= Math.max(SURE, Math.min(threshold ?? 0, 1 - maxError / 2));
  });
  const stronger = settings.models.escalateTo?.id;
  const opinions: Gate["opinions"] = [
    { from: "sample", move: { show: [], reason: "a second opinion" } },
    ...(stronger
      ? [
          {
            from: "stronger",
            move: { show: [], model: stronger, reason: "it is doubtful" },
          } as const,
        ]
      : []),
  ];
  const maxTrials = options.strategy === "single" ? 1 : settings.maxTrials;
  const { isMeasurement } = settings;
  const { seed, runId } = settings;
  // A batch's own id may be random, and a row's is not.
  const draw = (): number =>
    seed === undefined ? Math.random() : drawFrom([seed, runId.replace(/^[^/]*\//, "")]);
  const gate = {
    maxError,
    maxTrials,
    draw,
    guess,
    standing,
    isMeasurement,
    isLabelled,
    shownTrial,
  };
  return {
    ...roles,
    actor: noting(actor),
    critic: gatedCritic(critic, { ...gate, opinions: isReply ? opinions : [] }),
    strategy: gatedStrategy(roles.strategy),
    setUp: { ...roles.setUp, maxError },
  };
}
