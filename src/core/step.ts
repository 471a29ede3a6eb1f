import { tokensOf, type Usage } from "./budget.js";
import { ReflexionError, RunStopped, usageError } from "./errors.js";
import type { EventBody, Role, RunEvent } from "./events.js";
import { hash, hashAttachment } from "./hash.js";
import { meteredCall, promptRoom, seedFor } from "./metered-call.js";
import type { Message, Model, ModelControls, ModelLike, ModelRequest, Reply } from "./model.js";
import type { Awaitable, Context, RunEffects } from "./roles.js";
import type { Nesting, RunFrame } from "./run-frame.js";
import { plural } from "./text.js";

/** Whose step it is, and the defaults for its model calls. */
interface StepDefaults {
  trial: number;
  role: Role;
  model: Model | undefined;
  temperature?: number;
}

/**
 * A keyed piece of a run that is done at most once, and the context that its role works in. The
 * members of `Context` are its own properties, so that they survive destructuring and copying.
 */
export class Step implements Context {
  readonly runId: string;
  readonly storedRunId: string;
  readonly trial: number;
  readonly signal: AbortSignal;
  readonly threshold: number;
  readonly timeoutSeconds: number | undefined;
  readonly model: Model | undefined;
  readonly scope: string;
  readonly isStored: boolean;
  readonly allowWrites: boolean;
  readonly controls: ModelControls;
  readonly replies: Reply[] = [];
  private readonly names = new Set<string>();
  private stopped: RunStopped | undefined;

  constructor(
    readonly frame: RunFrame,
    readonly key: string,
    private readonly defaults: StepDefaults,
    private readonly outer?: Step,
  ) {
    this.runId = frame.settings.runId;
    this.storedRunId = this.runId.slice(0, this.runId.length - frame.path.length);
    this.trial = defaults.trial;
    this.signal = frame.signal;
    this.threshold = frame.settings.threshold;
    this.timeoutSeconds = frame.settings.timeoutSeconds;
    this.model = defaults.model;
    this.scope = frame.settings.scope;
    this.isStored = frame.journal.isStored;
    this.allowWrites = frame.settings.allowWrites;
    this.controls = {
      signal: this.signal,
      scope: this.scope,
      timeoutSeconds: this.timeoutSeconds,
      onNotice: this.notice,
      onProgress: (progress) => frame.announce(key, { type: "progress", ...progress }),
    };
  }

  /** The event that this step recorded before the resume, or else the one that `work` makes now. */
  async once<Body extends EventBody>(work: () => Awaitable<Body>, input?: unknown): Promise<Body> {
    const { frame, key } = this;
    const inputHash = input !== undefined && frame.journal.isStored ? hash(input) : undefined;
    const past = frame.journal.recorded(key);
    if (past && past.inputHash === inputHash) {
      frame.journal.announce({ ...past, replayed: true });
      return past as unknown as Body;
    }
    if (past) await this.replace(past);
    try {
      const body = await frame.guard(work);
      // The role may have caught the stop and answered anyway, without a call that it needed.
      if (this.stopped) throw this.stopped;
      await frame.record(key, body, inputHash);
      return body;
    } catch (error) {
      if (error instanceof RunStopped) this.outer?.noteStop(error);
      throw this.stopped ?? error;
    }
  }

  /** The key of the role's own step, of which this may be a part. */
  private get roleKey(): string {
    return this.outer?.roleKey ?? this.key;
  }

  /**
   * Sets aside a record whose input has changed. A model call is simply made again. An effect may
   * have changed the world, so it is done again only if a new reply explains its new input; what
   * the role did after it is then out of date too.
   */
  private replace(past: RunEvent): Promise<void> {
    const { frame, key, roleKey } = this;
    if (past.type === "model-call") {
      const message = `The prompt of step ${key} has changed, so its call is made again.`;
      return frame.notice(key, { message, replaces: [key] });
    }
    if (!frame.journal.hasReplaced(`${roleKey}/`)) {
      throw new ReflexionError(
        "journal",
        `Step ${key} of run ${this.runId} was recorded with another input. Resume with the code and settings that started it, or use a new run id.`,
      );
    }
    const message = `The new reply asks for something else, so the role goes on afresh from step ${key}.`;
    return frame.notice(key, { message, replaces: frame.journal.keysFrom(key, `${roleKey}/`) });
  }

  private noteStop(stop: RunStopped): void {
    this.stopped = stop;
    this.outer?.noteStop(stop);
  }

  private inner(name: string): Step {
    if (typeof name !== "string" || this.names.has(name)) {
      throw usageError(
        `Each model call, effect and nested run in a role needs a name of its own, and "${name}" is not one. Add an index to it.`,
      );
    }
    this.names.add(name);
    return new Step(this.frame, `${this.key}/${encodeURIComponent(name)}`, this.defaults, this);
  }

  private modelFor(model: ModelLike | undefined): Model {
    const chosen = model ? this.frame.settings.resolveModel(model) : this.model;
    if (chosen) return chosen;
    throw usageError(`The ${this.defaults.role} needs a model. Pass one as \`model\`.`);
  }

  readonly effects: RunEffects = {
    all: () => this.frame.journal.effectsBeside(this.runId),
    isOwn: ({ key }) => key.startsWith(`${this.key}/`),
  };

  readonly nest = (name: string): Nesting => {
    const { key } = this.inner(name);
    const runId = `${this.runId}/${key.slice(this.frame.path.length)}`;
    return { runId, parent: this.frame, path: `${key}/`, temperature: this.defaults.temperature };
  };

  readonly generate: Context["generate"] = async (name, call) => {
    const step = this.inner(name);
    const { meter, settings } = this.frame;
    const { trial, role, temperature } = this.defaults;
    const { messages, constantLength, schema, tools, stop, onText } = call;
    const model = this.modelFor(call.model);
    const request: ModelRequest = {
      messages,
      ...(constantLength && { constantLength }),
      schema,
      ...(tools && { tools }),
      ...(stop && { stop }),
      temperature: call.temperature ?? temperature,
      seed: call.seed ?? seedFor(settings.seed, step.key),
      maxOutputTokens: call.maxOutputTokens ?? settings.maxOutputTokens,
    };
    const onRetry = (message: string): void => {
      onText?.(undefined);
      step.notice(message);
    };
    const onThinking = (reasoning: string): void =>
      this.frame.announce(this.key, { type: "output-delta", trial, text: "", reasoning });
    const onCharge = (usage: Usage): void => {
      const message = `A call to ${model.id} gave no reply. It counts as ${plural(tokensOf(usage), "token")}.`;
      void this.frame.notice(step.key, { message, usage });
    };
    const send = async (): Promise<Extract<EventBody, { type: "model-call" }>> => {
      const controls = { ...step.controls, onText, onThinking, onRetry };
      const made = await meteredCall(model, request, controls, meter, onCharge);
      return { type: "model-call", trial, role, model: model.id, request, ...made };
    };
    const hashed = (message: Message): object =>
      message.attachments && this.frame.journal.isStored
        ? { ...message, attachments: message.attachments.map(hashAttachment) }
        : message;
    const event = await step.once(send, [model.id, messages.map(hashed), schema]);
    for (let each: Step | undefined = this; each; each = each.outer) each.replies.push(event.reply);
    return { ...event.reply, replayed: "key" in event };
  };

  readonly promptRoom: Context["promptRoom"] = (model) =>
    promptRoom(this.modelFor(model), this.controls, this.frame.settings.maxOutputTokens);

  readonly effect: Context["effect"] = async (name, input, work, kind = "other") => {
    const step = this.inner(name);
    const { trial, role } = this.defaults;
    const event = await step.once(
      async () => ({ type: "effect", trial, role, kind, value: await work(step) }),
      input,
    );
    return event.value;
  };

  readonly oncePerRun: Context["oncePerRun"] = (name, work, kind) => {
    const { shared, settings, path } = this.frame;
    if (!shared.has(name)) {
      const defaults = {
        trial: this.trial,
        role: "critic",
        model: settings.models.critic,
      } as const;
      shared.set(
        name,
        new Step(this.frame, `${path}0`, defaults).effect(name, undefined, work, kind),
      );
    }
    return shared.get(name) as Promise<never>;
  };

  readonly random: Context["random"] = (name) => this.effect(name, undefined, () => Math.random());

  readonly preview: Context["preview"] = (text) => {
    const delta = text === undefined ? { text: "", restart: true as const } : { text };
    this.frame.announce(this.key, { type: "output-delta", trial: this.trial, ...delta });
  };

  readonly charge = (usage: Usage, message: string): void => {
    this.frame.meter.add(usage);
    void this.frame.notice(this.key, { message, usage });
  };

  readonly requireBudget = (): void => this.frame.meter.admit();

  readonly notice: Context["notice"] = (message) => void this.frame.notice(this.key, { message });
}
