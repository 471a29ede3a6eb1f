import {
  addUsage,
  type Budget,
  costOf,
  howToPrice,
  requirePrice,
  type Spending,
  tokensOf,
  type Usage,
} from "./budget.js";
import { ReflexionError, RunStopped } from "./errors.js";
import type { Model } from "./model.js";

/** What a reply is taken to cost before any has been seen. A model that thinks can write this much. */
const ASSUMED_OUTPUT_TOKENS = 16_000;

/** A call that is about to be sent. */
export interface PlannedCall {
  model: Model;
  /** An estimate. */
  inputTokens: number;
  maxOutputTokens: number | undefined;
  signal: AbortSignal;
}

/** Ends a reservation, with what the call used if it was answered. */
type Release = (usage?: Usage) => void;

/** A limit on tokens and dollars, of which calls in flight hold their likely cost. */
abstract class Limit {
  private readonly held = new Set<Spending>();
  private readonly waiting: (() => void)[] = [];
  private answered = 0;
  /** The most that a call has used beyond the estimate of its prompt. */
  private mostOutput = 0;

  constructor(private readonly budget: Budget) {}

  protected abstract get spent(): Spending;

  /** Throws unless something is left for a call to `model`. */
  protected check(model: Model | undefined, runId: string): void {
    const { usd } = this.budget;
    if (usd !== undefined && model) requirePrice(model);
    const limit = this.reachedBy(this.spent);
    if (limit) throw new RunStopped("budget", `The budget of ${limit} is spent.`, runId);
    if (usd === undefined || this.spent.usd !== null) return;
    throw new ReflexionError(
      "journal",
      `Earlier calls of this run had no price, so a budget in dollars cannot be kept. Resume with a budget in tokens, or start a new run with a price. ${howToPrice()}`,
    );
  }

  /** The limit that these amounts together reach, in words; undefined if there is none. */
  private reachedBy(...amounts: Spending[]): string | undefined {
    const { tokens, usd } = this.budget;
    const sum = (field: keyof Spending): number =>
      amounts.reduce((total, each) => total + (each[field] ?? 0), 0);
    if (tokens !== undefined && sum("tokens") >= tokens)
      return `${tokens.toLocaleString("en-US")} tokens`;
    return usd !== undefined && sum("usd") >= usd - 1e-12 ? `$${usd}` : undefined;
  }

  /** Waits while calls in flight may use up what is left. Throws once they have. */
  protected async hold(call: PlannedCall, runId: string): Promise<Release | undefined> {
    if (this.budget.tokens === undefined && this.budget.usd === undefined) return undefined;
    const { model, inputTokens, maxOutputTokens = ASSUMED_OUTPUT_TOKENS, signal } = call;
    for (
      this.check(model, runId);
      this.reachedBy(this.spent, ...this.held);
      this.check(model, runId)
    ) {
      await new Promise<void>((resolve) => this.waiting.push(resolve));
      signal.throwIfAborted();
    }
    // Short replies come back first, so the assumption gives way to what was seen only by degrees.
    const outputTokens = Math.max(this.mostOutput, maxOutputTokens / (1 + this.answered));
    const likely = {
      tokens: inputTokens + outputTokens,
      usd: costOf({ inputTokens, outputTokens }, model.price),
    };
    this.held.add(likely);
    return (usage) => {
      this.held.delete(likely);
      if (usage) {
        this.answered++;
        this.mostOutput = Math.max(this.mostOutput, tokensOf(usage) - inputTokens);
      }
      for (const wake of this.waiting.splice(0)) wake();
    };
  }
}

/** Tokens and dollars that many runs draw on. */
export class SharedBudget extends Limit {
  protected readonly spent = { tokens: 0, usd: 0 };

  constructor(
    readonly id: string,
    budget: Budget,
  ) {
    super(budget);
  }

  admit(model: Model | undefined, runId: string): void {
    this.check(model, runId);
  }

  reserve(call: PlannedCall, runId: string): Promise<Release | undefined> {
    return this.hold(call, runId);
  }

  add(usage: Usage): void {
    this.spent.tokens += tokensOf(usage);
    this.spent.usd += usage.usd ?? 0;
  }

  /** A store's total also has what other processes spent, and may lag behind this one's. */
  onTotal({ tokens, usd }: Spending): void {
    this.spent.tokens = Math.max(this.spent.tokens, tokens);
    this.spent.usd = Math.max(this.spent.usd, usd ?? 0);
  }
}

/** Counts what a run spends, also toward its parent's budget or a shared one. */
export class Meter extends Limit {
  constructor(
    private readonly runId: string,
    budget: Budget,
    public usage: Usage,
    private readonly outer?: Meter | SharedBudget,
  ) {
    super(budget);
  }

  protected get spent(): Spending {
    return { tokens: tokensOf(this.usage), usd: this.usage.usd };
  }

  /** Throws unless every budget has something left for a call to `model`. */
  admit(model?: Model): void {
    this.outer?.admit(model, this.runId);
    this.check(model, this.runId);
  }

  /** Holds the call's likely cost in every budget, waiting if others hold all that is left. */
  async reserve(call: PlannedCall): Promise<Release> {
    const outer = await this.outer?.reserve(call, this.runId);
    try {
      const own = await this.hold(call, this.runId);
      return (usage) => {
        own?.(usage);
        outer?.(usage);
      };
    } catch (error) {
      outer?.();
      throw error;
    }
  }

  add(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
    this.outer?.add(usage);
  }
}
