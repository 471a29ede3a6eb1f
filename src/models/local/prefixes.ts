import { appendFile, mkdir, readdir, rename, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Token } from "node-llama-cpp";
import { messageOf } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import { followSignal } from "../../core/signals.js";
import { commonLength } from "../../core/text.js";
import type { Lane, Tenant } from "./lane.js";
import {
  MAX_PREFIX_BYTES,
  prefixFolder,
  prunePrefixes,
  removeFile,
  temporaryFile,
} from "./prefix-folder.js";
import { copyState, readState, type SavedState } from "./state-file.js";
import { inTurn } from "./turns.js";

/** Fewer are read again, as that costs little more than a file does. */
const LEAST_MOVED_TOKENS = 32;
/** A shorter constant part is not kept between commands. */
const LEAST_KEPT_TOKENS = 128;
const MAX_SET_ASIDE = 16;
/** A file holds all of a lane's tokens, so it pays only if this share of them would be lost. */
const LEAST_LOST_SHARE = 0.02;

export interface Reading extends Tenant {
  tokens: Token[];
  /** How many of them are the same for every task. */
  constant: number;
  onNotice?(message: string): void;
}

/**
 * What one model has read, outside its lanes. A prompt's constant part is kept in a file for later
 * commands. A task's own text is in a file only while its run lasts and its lane is needed for
 * another. All methods are called within a turn. If the disk fails, a prompt is simply read again.
 */
export class Prefixes {
  private readonly aside = new Map<SavedState, { scope: string; unfollow(): void }>();
  /** A constant part of this many tokens could not be kept, so none as long is tried again. */
  private tooLong = Number.POSITIVE_INFINITY;

  constructor(
    /** Tells this model and runtime from any whose states would differ. */
    private readonly modelKey: string,
    /** False for a model whose state cannot be cut back to a prefix: the runtime then keeps its own. */
    readonly canMove: boolean,
  ) {}

  /** Makes the lane hold the tokens, from the longest prefix that is at hand. Gives that one's length. */
  async read(lane: Lane, others: readonly Lane[], reading: Reading): Promise<number> {
    const { tokens, scope, run } = reading;
    const kept = await this.keptFor(scope);
    await this.setAside(lane, tokens, scope);
    if (lane.tenant?.scope !== scope) await lane.sequence.clearHistory();
    lane.tenant = { scope, run };
    if (!this.canMove) return 0;

    await this.restore(lane, others, kept, reading);
    let had = lane.has(tokens, scope);
    const constant = tokens.slice(0, reading.constant);
    const file = kept.find((state) => commonLength(state.tokens, constant) === constant.length);
    if (file) await utimes(file.path, new Date(), new Date()).catch(() => {});
    else if (constant.length >= LEAST_KEPT_TOKENS && constant.length < this.tooLong) {
      had = Math.min(had, constant.length);
      await lane.read(constant);
      await this.keep(lane, reading);
    }
    await lane.read(tokens);
    return had;
  }

  /** Saves what the lane's run may come back to, unless these next tokens leave it there. */
  async setAside(lane: Lane, next: readonly Token[] = [], nextScope = ""): Promise<void> {
    const { tenant, sequence } = lane;
    if (!this.canMove || !tenant || tenant.run.aborted) return;
    const lost = sequence.nextTokenIndex - lane.has(next, nextScope);
    const least = Math.max(LEAST_MOVED_TOKENS, LEAST_LOST_SHARE * sequence.nextTokenIndex);
    if (lost >= least) await this.saveAside(lane, tenant);
  }

  private async saveAside(lane: Lane, { scope, run }: Tenant): Promise<SavedState | undefined> {
    const state = await this.save(lane, scope).catch(() => undefined);
    if (!state) return undefined;
    const unfollow = followSignal(run, () => void inTurn(() => this.drop(state)));
    this.aside.set(state, { scope, unfollow });
    for (const oldest of [...this.aside.keys()].slice(0, -MAX_SET_ASIDE)) await this.drop(oldest);
    await prunePrefixes();
    return state;
  }

  private async save({ sequence }: Lane, scope: string): Promise<SavedState> {
    const path = await temporaryFile(scope);
    try {
      await sequence.saveStateToFile(path);
      return await readState(path);
    } catch (error) {
      await removeFile(path);
      throw error;
    }
  }

  private drop(state: SavedState): Promise<void> {
    this.aside.get(state)?.unfollow();
    this.aside.delete(state);
    return removeFile(state.path);
  }

  private async keep(lane: Lane, { scope, onNotice }: Reading): Promise<void> {
    const folder = prefixFolder(scope);
    try {
      const state = await this.save(lane, scope);
      const { path, size } = state;
      try {
        if (size > MAX_PREFIX_BYTES) throw new Error(`it takes over ${MAX_PREFIX_BYTES / 1e9} GB`);
        await appendFile(path, "", { flush: true }); // or a power cut could leave holes in it
        await rename(path, join(folder, this.nameOf(state)));
      } finally {
        await removeFile(path);
      }
      await prunePrefixes();
    } catch (error) {
      this.tooLong = lane.sequence.nextTokenIndex;
      onNotice?.(
        `What the model has read cannot be kept in ${folder} (${messageOf(error)}), so the next command will read it again. If that disk is full or read-only, point XDG_CACHE_HOME elsewhere.`,
      );
    }
  }

  /** Read afresh for each call, as other processes add and remove them. */
  private async keptFor(scope: string): Promise<SavedState[]> {
    if (!this.canMove) return [];
    const folder = prefixFolder(scope);
    const names = await mkdir(folder, { recursive: true, mode: 0o700 })
      .then(() => readdir(folder))
      .catch(() => []);
    const states = names
      .filter((name) => name.startsWith(this.modelKey))
      .map((name) => readState(join(folder, name)).catch(() => []));
    return (await Promise.all(states))
      .flat()
      .filter((state) => basename(state.path) === this.nameOf(state));
  }

  /** A file that no longer fits its name is never loaded: llama.cpp ends the process over one that is cut short. */
  private nameOf({ tokens, size }: SavedState): string {
    return `${this.modelKey}-${hash([tokens, size])}`;
  }

  /** Loads the longest prefix from a file or another lane, if that is well beyond the lane's own. */
  private async restore(
    lane: Lane,
    others: readonly Lane[],
    kept: SavedState[],
    { tokens, scope }: Reading,
  ): Promise<void> {
    const { sequence } = lane;
    const aside = [...this.aside].flatMap(([state, of]) => (of.scope === scope ? state : []));
    let best: SavedState | undefined;
    let longest = lane.has(tokens, scope);
    const isBetter = (length: number): boolean => length >= longest + LEAST_MOVED_TOKENS;
    for (const state of [...kept, ...aside]) {
      const length = commonLength(state.tokens, tokens);
      if (
        state.tokens.length < sequence.contextSize &&
        (best ? length > longest : isBetter(length))
      )
        [best, longest] = [state, length];
    }
    const [fullest] = others.toSorted((a, b) => b.has(tokens, scope) - a.has(tokens, scope));
    if (fullest?.tenant && isBetter(fullest.has(tokens, scope)))
      best = (await this.saveAside(fullest, fullest.tenant)) ?? best;
    if (!best) return;

    const lanes = sequence.context.totalSequences;
    let copy: string | undefined;
    try {
      if (best.lanes !== lanes) {
        copy = await temporaryFile(scope);
        await copyState(best, copy, lanes);
      }
      await sequence.clearHistory();
      await sequence.loadStateFromFile(copy ?? best.path, { acceptRisk: true });
    } catch {
      await sequence.clearHistory();
      await this.drop(best);
      if (kept.includes(best)) kept.splice(kept.indexOf(best), 1); // so that it is kept anew
    } finally {
      if (copy) await removeFile(copy);
    }
  }
}
