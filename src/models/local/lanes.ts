import type { LlamaModel, Token } from "node-llama-cpp";
import { messageOf, ReflexionError } from "../../core/errors.js";
import { followSignal } from "../../core/signals.js";
import { Lane, type Tenant } from "./lane.js";
import type { Prefixes } from "./prefixes.js";
import { inTurn } from "./turns.js";

/** llama.cpp multiplies four rows at a time on a CPU, so fewer gain little, and more gain no more. */
const LANES = 4;
/** An undivided lane starts with so many tokens, and doubles as calls need: memory is slow to allocate. */
const LEAST_TOKENS = { toChoose: 1024, toWrite: 4096 };
/** The runtime rounds a sequence's size up to a multiple of this. */
const CELL_STEP = 256;
/** On a CPU, a larger batch is no faster: it only takes more memory, and longer to interrupt. */
const CPU_BATCH_TOKENS = 128;

export interface Claim extends Tenant {
  prompt: readonly Token[];
  /** The tokens that the prompt and the reply are expected to take. */
  size: number;
  /** Only writing is faster side by side. A choice just reads. */
  writes: boolean;
}

interface Layout {
  count: number;
  size: number;
}

interface Waiting extends Claim {
  resolve(lane: Lane): void;
  reject(error: unknown): void;
}

/**
 * A model's window, as one lane or divided into several that serve calls side by side, in the same
 * memory. It is divided when calls wait that all fit, and made one again for a call that does not.
 */
export class Lanes {
  all: Lane[] = [];
  private readonly busy = new Set<Lane>();
  private waiting: Waiting[] = [];
  private layout?: Layout;
  private isServing = false;

  constructor(
    private readonly model: LlamaModel,
    private readonly window: number,
    private readonly prefixes: Prefixes,
  ) {}

  /** No lane may be busy. */
  private async allocate(layout: Layout): Promise<void> {
    const { llama } = this.model;
    const earlier = this.all.splice(0);
    this.layout = undefined;
    for (const lane of earlier) await this.prefixes.setAside(lane);
    await earlier[0]?.sequence.context.dispose();
    const context = await this.model
      .createContext({
        contextSize: layout.size,
        sequences: layout.count,
        threads: llama.maxThreads,
        batchSize: llama.gpu ? undefined : CPU_BATCH_TOKENS,
      })
      .catch((cause: unknown) => {
        const message = `No room could be made for ${layout.count * layout.size} tokens: ${messageOf(cause)}. If memory is short, lower --context-window.`;
        throw new ReflexionError("model", message, { cause });
      });
    this.all = Array.from({ length: layout.count }, (_, at) => new Lane(context.getSequence(), at));
    this.layout = layout;
  }

  /** Runs `work` in a lane of its own. Calls get theirs in the order in which they came. */
  async use<T>(claim: Claim, work: (lane: Lane) => Promise<T>): Promise<T> {
    let unfollow = (): void => {};
    const lane = await new Promise<Lane>((resolve, reject) => {
      const call = { ...claim, resolve, reject };
      this.waiting.push(call);
      unfollow = followSignal(claim.run, () => {
        if (!this.waiting.includes(call)) return;
        this.waiting = this.waiting.filter((other) => other !== call);
        reject(claim.run.reason);
      });
      this.serveSoon();
    }).finally(() => unfollow());
    try {
      return await work(lane);
    } finally {
      this.busy.delete(lane);
      this.serveSoon();
    }
  }

  /** In a turn of its own, so that calls which start together are seen together. */
  private serveSoon(): void {
    if (this.isServing || this.waiting.length === 0) return;
    this.isServing = true;
    void inTurn(async () => {
      await this.serve().catch((error: unknown) => {
        for (const call of this.waiting.splice(0)) call.reject(error);
      });
      this.isServing = false;
    });
  }

  private async serve(): Promise<void> {
    for (let [call] = this.waiting; call; [call] = this.waiting) {
      const layout = this.layoutFor(call);
      if (layout !== this.layout) {
        if (this.busy.size > 0) return;
        await this.allocate(layout);
        continue;
      }
      const lane = this.bestFor(call);
      if (!lane) return;
      this.busy.add(lane);
      this.waiting.shift()?.resolve(lane);
    }
  }

  private layoutFor(first: Claim): Layout {
    const { window, layout, waiting } = this;
    if (!this.prefixes.canMove) return layout ?? { count: 1, size: window };
    const share = Math.floor(window / LANES / CELL_STEP) * CELL_STEP;
    const isCrowd = waiting.filter(({ writes }) => writes).length > 1;
    if (layout?.count !== LANES && isCrowd && waiting.every(({ size }) => size <= share))
      return { count: LANES, size: share };
    if (layout && Math.min(first.size, window) <= layout.size) return layout;
    const least = first.writes ? LEAST_TOKENS.toWrite : LEAST_TOKENS.toChoose;
    const size = Math.max(least, 2 ** Math.ceil(Math.log2(first.size)));
    return { count: 1, size: Math.min(size, window) };
  }

  /** Of the free lanes that no other run may come back to, if any, the one that has read most of the prompt. */
  private bestFor({ prompt, scope, run }: Claim): Lane | undefined {
    const merit = (lane: Lane): number => {
      const isWanted = lane.tenant && lane.tenant.run !== run && !lane.tenant.run.aborted;
      return lane.has(prompt, scope) - (isWanted ? this.window : 0);
    };
    return this.all.filter((lane) => !this.busy.has(lane)).sort((a, b) => merit(b) - merit(a))[0];
  }
}
