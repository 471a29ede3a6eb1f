import { ReflexionError, RunStopped, usageError } from "./errors.js";
import type { Model, Price } from "./model.js";

export const DEFAULT_TRIALS = 3;

/** Limits over all roles, nested runs and resumptions. The call that crosses one is the last. */
export interface Budget {
  /** Default 3. */
  trials?: number;
  /** Input and output together. */
  tokens?: number;
  usd?: number;
  /** Also ends a call or check that is under way. */
  seconds?: number;
}

export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null if a model's price is unknown. */
  usd: number | null;
  /** A provider did not report its tokens, so they were estimated from the text. */
  estimated?: true;
}

export function costOf(inputTokens: number, outputTokens: number, price?: Price): number | null {
  return price ? (inputTokens * price.input + outputTokens * price.output) / 1e6 : null;
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    // Rounded, so that a sum of cents equals the budget that it should equal.
    usd: a.usd === null || b.usd === null ? null : Math.round((a.usd + b.usd) * 1e12) / 1e12,
    ...((a.estimated || b.estimated) && { estimated: true }),
  };
}

export function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

export const NO_USAGE: Usage = Object.freeze({ calls: 0, inputTokens: 0, outputTokens: 0, usd: 0 });

export function requirePrice(model: Model): void {
  if (model.price) return;
  throw usageError(
    `The price of ${model.id} is unknown, so a budget in dollars cannot be kept. Give it in dollars per million tokens: --price IN,OUT (library: price).`,
  );
}

/** Counts what a run spends. A nested run's spending also counts toward its parent's. */
export class Meter {
  constructor(
    private readonly runId: string,
    private readonly budget: Budget,
    public usage: Usage,
    private readonly parent?: Meter,
  ) {}

  /** Throws unless there is budget left for a call to `model`. */
  admit(model: Model): void {
    this.parent?.admit(model);
    const { tokens, usd } = this.budget;
    if (tokens !== undefined && tokensOf(this.usage) >= tokens) {
      this.stop(`${tokens.toLocaleString("en-US")} tokens`);
    }
    if (usd === undefined) return;
    requirePrice(model);
    if (this.usage.usd === null) {
      throw new ReflexionError(
        "journal",
        "Earlier calls of this run had no price, so a budget in dollars cannot be kept. Resume with a budget in tokens.",
      );
    }
    if (this.usage.usd >= usd) this.stop(`$${usd}`);
  }

  add(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
    this.parent?.add(usage);
  }

  private stop(limit: string): never {
    throw new RunStopped("budget", `The budget of ${limit} is spent.`, this.runId);
  }
}
