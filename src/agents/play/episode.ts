import { isRecord } from "../../core/codec.js";
import type { Trial } from "../../core/trial.js";
import type { Followed } from "../../memory/examples/procedures.js";
import type { Diagnosis } from "../../prompts/diagnosis.js";
import { isAgentStep } from "../../prompts/trajectory.js";
import type { Seen } from "./moment.js";

/** A trial's state. */
export interface Episode {
  won: boolean;
  /** Why it ended, if not with a win. */
  ending: string;
  /** Of its observations. */
  digest: string;
  /** For later trials: what the trace lacks. Each of `offers` lists places in `commands`. */
  world?: { opening: string; commands: string[]; offers: number[][] };
  followed?: Followed;
  diagnosis?: Diagnosis;
}

export const episodeIn = (state: unknown): Partial<Episode> => (isRecord(state) ? state : {});

export function toWorld(seen: readonly Seen[]): Episode["world"] {
  const places = new Map<string, number>();
  const placeOf = (action: string): number =>
    places.get(action) ?? places.set(action, places.size).size - 1;
  const offers = seen.map(({ actions = [] }) => actions.map(placeOf));
  return { opening: seen[0]?.text ?? "", commands: [...places.keys()], offers };
}

export function seenIn({ state, trace }: Trial<unknown>): Seen[] {
  const { world } = episodeIn(state);
  if (!world || !Array.isArray(trace)) return [];
  const steps = trace.filter(isAgentStep).filter(({ error }) => !error);
  return [
    { text: world.opening },
    ...steps.map(({ action, observation }) => ({ action, text: observation })),
  ].map((seen, at) => ({
    ...seen,
    actions: world.offers[at]?.map((place) => world.commands[place] as string),
  }));
}
