import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { commonLength } from "../../core/text.js";
import type { Try } from "../retry.js";
import { inTurn } from "./turns.js";

/** Whose prompt a lane holds. */
export interface Tenant {
  scope: string;
  /** Fires when the call's run has ended. */
  run: AbortSignal;
}

/** A sequence of the runtime: it serves one call at a time, and keeps what it has read. */
export class Lane {
  tenant?: Tenant;
  /** The call that it serves. */
  attempt?: Try;

  constructor(
    readonly sequence: LlamaContextSequence,
    private readonly number: number,
  ) {
    // The runtime's chat writes through `evaluate`, whose steps must wait their turn too.
    const evaluate = sequence.evaluate.bind(sequence);
    sequence.evaluate = (tokens, options) => {
      const steps = evaluate(tokens, options);
      const next = steps.next.bind(steps);
      let unread = tokens.length;
      steps.next = (given) => {
        const count = Array.isArray(given) ? given.length : unread;
        unread = 1;
        return this.inTurn(() => next(given), count === 1);
      };
      return steps;
    };
  }

  /** The wait is no part of the call's timeout. */
  inTurn<T>(work: () => Promise<T>, isOneToken = false): Promise<T> {
    const { attempt } = this;
    const resume = attempt?.pause();
    const start = (): Promise<T> => {
      resume?.();
      attempt?.signal.throwIfAborted();
      return work();
    };
    return inTurn(start, isOneToken ? this.number : undefined);
  }

  /** How many of these tokens it has read for this scope. */
  has(tokens: readonly Token[], scope: string): number {
    return this.tenant?.scope === scope ? commonLength(this.sequence.contextTokens, tokens) : 0;
  }

  /** Makes it hold just these tokens, and reads those that it lacks. Call it within a turn. */
  async read(tokens: Token[]): Promise<void> {
    const { sequence } = this;
    await sequence.adaptStateToTokens(tokens, false);
    for (let at = sequence.nextTokenIndex; at < tokens.length; at = sequence.nextTokenIndex) {
      this.attempt?.signal.throwIfAborted();
      const piece = tokens.slice(at, at + sequence.context.batchSize);
      await sequence.evaluateWithoutGeneratingNewTokens(piece);
    }
  }
}
