import type { Budget } from "./budget.js";
import { RunStopped } from "./errors.js";
import type { EventBody, RunEvent } from "./events.js";
import type { Journal } from "./journal.js";
import { Meter, type SharedBudget } from "./meter.js";
import type { Model, ModelLike } from "./model.js";

import type { Owner } from "./scope.js";
import { allowManyListeners, followSignal, MAX_TIMER_MS } from "./signals.js";

export interface Settings extends Owner {
  runId: string;
  maxTrials: number;
  budget: Budget;
  sharedBudget?: SharedBudget;
  threshold: number;
  allowWrites: boolean;
  /** It changes no memory and no track record. */
  isMeasurement: boolean;
  models: { actor?: Model; critic?: Model; reflector?: Model; escalateTo?: Model };
  resolveModel(model: ModelLike): Model;
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

/** A run under way: its clock, its meter, its signal and its place in the journal. */
export class RunFrame {
  readonly path: string;
  readonly meter: Meter;
  /** The work of `oncePerRun`, by name. */
  readonly shared = new Map<string, Promise<unknown>>();
  private readonly controller = new AbortController();
  private readonly startedAt: number;
  private readonly cleanups: (() => void)[] = [];
  private closed = false;

  constructor(
    readonly settings: Settings,
    readonly journal: Journal,
    private readonly nesting?: Nesting,
  ) {
    const { runId, budget, signal } = settings;
    this.path = nesting?.path ?? "";
    const spent = journal.spent(this.path, runId);
    this.meter = new Meter(
      runId,
      budget,
      spent.usage,
      nesting?.parent.meter ?? settings.sharedBudget,
    );
    this.startedAt = performance.now() - spent.elapsedMs;
    allowManyListeners(this.signal);
    if (nesting) this.follow(nesting.parent.signal, () => nesting.parent.signal.reason);
    if (signal) this.follow(signal, () => new RunStopped("aborted", "Interrupted.", runId));
    if (budget.seconds !== undefined) {
      // Node's timers can fire a millisecond early.
      const leftMs = budget.seconds * 1000 - spent.elapsedMs + 2;
      const timer = setTimeout(() => this.checkClock(), Math.min(leftMs, MAX_TIMER_MS));
      this.cleanups.push(() => clearTimeout(timer));
    }
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  private follow(signal: AbortSignal, reason: () => unknown): void {
    this.cleanups.push(followSignal(signal, () => this.controller.abort(reason())));
  }

  private checkClock(): void {
    this.nesting?.parent.checkClock();
    const { runId, budget } = this.settings;
    if (budget.seconds === undefined) return;
    if (performance.now() - this.startedAt < budget.seconds * 1000) return;
    const message = `The budget of ${budget.seconds} s is spent.`;
    this.controller.abort(new RunStopped("budget", message, runId));
  }

  /** Starts `work` unless the run is stopped, and gives up on it, heeded or not, once it is. */
  guard<T>(work: () => T | Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      this.checkClock();
      signal.throwIfAborted();
      if (this.journal.fault) throw this.journal.fault;
      const abort = (): void => reject(signal.reason);
      signal.addEventListener("abort", abort);
      (async () => work())()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", abort));
    });
  }

  private stamp(key: string, body: EventBody): RunEvent {
    return {
      ...body,
      runId: this.settings.runId,
      ...(this.nesting && { parentId: this.nesting.parent.settings.runId }),
      key,
      at: Date.now(),
      elapsedMs: Math.ceil(performance.now() - this.startedAt),
    };
  }

  async record(key: string, body: EventBody, inputHash?: string): Promise<void> {
    if (this.closed) return;
    const event = this.stamp(key, body);
    if (inputHash) event.inputHash = inputHash;
    if (body.type === "run-end") this.close();
    await this.journal.record(event);
  }

  notice(key: string, notice: Omit<Extract<EventBody, { type: "notice" }>, "type">): Promise<void> {
    return this.record(`${key}/#${crypto.randomUUID()}`, { type: "notice", ...notice });
  }

  announce(key: string, body: EventBody): void {
    if (!this.closed) this.journal.announce(this.stamp(key, body));
  }

  /** Nothing follows `run-end`: work that a role left running is stopped and not heard from. */
  private close(): void {
    this.closed = true;
    for (const cleanup of this.cleanups) cleanup();
    this.controller.abort(new RunStopped("aborted", "The run has ended.", this.settings.runId));
  }
}

/** Where a run that is nested in a role sits. */
export interface Nesting {
  runId: string;
  /** @internal */
  parent: RunFrame;
  /** @internal What the keys of its events start with. */
  path: string;
  /** @internal The role's, which is the nested actor's default. */
  temperature?: number;
}
