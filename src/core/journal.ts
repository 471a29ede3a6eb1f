import { addUsage, NO_USAGE, tokensOf, type Usage } from "./budget.js";
import { messageOf, ReflexionError } from "./errors.js";
import { type EventOf, type RunEvent, usageIn } from "./events.js";

/** Where a stored run's events came from and go. */
export interface JournalStorage {
  past: readonly RunEvent[];
  /** Once this resolves, the event survives a crash. */
  append(event: RunEvent): Promise<void>;
}

/** The one record of a run and the runs nested in it. */
export class Journal {
  private readonly past = new Map<string, RunEvent>();
  /** The keys of steps that were found to be out of date, in this resume or an earlier one. */
  private readonly replaced = new Set<string>();
  private readonly replayed = new Set<string>();
  private readonly listeners = new Set<(event: RunEvent) => void>();
  private readonly charges: { key: string; tokens: number }[] = [];
  /** Those that a resume replaced included: they may still have changed the world. */
  private readonly effects: EventOf<"effect">[] = [];
  /** By run id, as nested runs may each have their own. */
  private readonly scopes = new Map<string, string | undefined>();
  /** Set when a write has failed. No further work may start, as it could not be kept. */
  fault: ReflexionError | undefined;

  constructor(private readonly storage?: JournalStorage) {
    for (const event of storage?.past ?? []) {
      this.take(event);
      this.past.delete(event.key); // keeps the map in the order of writing
      this.past.set(event.key, event);
    }
  }

  private take(event: RunEvent): void {
    for (const key of (event.type === "notice" && event.replaces) || []) {
      this.past.delete(key);
      this.replaced.add(key);
    }
    if (event.type === "effect") this.effects.push(event);
    // An older journal gives no scope for a nested run, which then has its parent's.
    if (event.type === "run-start")
      this.scopes.set(event.runId, event.scope ?? this.scopes.get(event.parentId ?? ""));
    const usage = usageIn(event);
    if (usage) this.charges.push({ key: event.key, tokens: tokensOf(usage) });
  }

  /** The tokens that the steps under `prefix` have used, before this resume and since. */
  tokensUnder(prefix: string): number {
    return this.charges.reduce(
      (sum, { key, tokens }) => sum + (key.startsWith(prefix) ? tokens : 0),
      0,
    );
  }

  /** The effects of the runs that have the scope of this one. */
  effectsBeside(runId: string): EventOf<"effect">[] {
    return this.effects.filter((each) => this.scopes.get(each.runId) === this.scopes.get(runId));
  }

  hasReplaced(prefix: string): boolean {
    return [...this.replaced].some((key) => key.startsWith(prefix));
  }

  /** The step at `key`, those within it, and those under `prefix` that came after it and were not reached. */
  keysFrom(key: string, prefix: string): string[] {
    const keys = [...this.past.keys()];
    const first = keys.indexOf(key);
    return keys
      .filter((each, index) => each.startsWith(index < first ? `${key}/` : prefix))
      .filter((each) => !this.replayed.has(each) && this.past.get(each)?.type !== "notice");
  }

  get isStored(): boolean {
    return this.storage !== undefined;
  }

  /** What happened at `key` before this resume. An unjudged verdict is worth another try. */
  recorded(key: string): RunEvent | undefined {
    const event = this.past.get(key);
    return event?.type === "verdict" && event.verdict.status === "unjudged" ? undefined : event;
  }

  /** What the run under `path` had used before this resume. */
  spent(path: string, runId: string): { usage: Usage; elapsedMs: number } {
    let usage = NO_USAGE;
    let elapsedMs = 0;
    let origin = 0;
    for (const event of this.storage?.past ?? []) {
      if (!event.key.startsWith(path)) continue;
      usage = addUsage(usage, usageIn(event) ?? NO_USAGE);
      // A nested run's events carry its own clock, so they are placed by the time of day.
      if (event.runId === runId) origin = event.at - event.elapsedMs;
      elapsedMs = event.at - origin;
    }
    return { usage, elapsedMs };
  }

  /** Returns the way to stop listening. */
  listen(listener: (event: RunEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Tells listeners, and stores nothing. */
  announce(event: RunEvent): void {
    if (event.replayed) this.replayed.add(event.key);
    for (const listener of this.listeners) listener(event);
  }

  /** Never rejects: work that is already paid for is still returned to the caller. */
  async record(event: RunEvent): Promise<void> {
    this.take(event);
    try {
      if (this.storage && !this.fault) await this.storage.append(event);
    } catch (cause) {
      const message = `The journal could not be written: ${messageOf(cause)}`;
      this.fault = new ReflexionError("journal", message, { cause });
    }
    this.announce(event);
  }
}
