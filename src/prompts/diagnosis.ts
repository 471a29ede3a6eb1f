// What an actor's own books say of a failed trial. The reflector then only chooses what to change.
import { isRecord } from "../core/codec.js";
import type { ActorInput } from "../core/roles.js";
import { isRetry } from "./experience.js";

/** `text` is for the reflector and for people. `plan` is what the actor then keeps to. */
export interface Change<Plan = unknown> {
  text: string;
  plan: Plan;
}

/** It stands in a trial's `state`, as `diagnosis`. */
export interface Diagnosis<Plan = unknown> {
  facts: readonly string[];
  /** The likeliest first. */
  changes: readonly Change<Plan>[];
}

export function diagnosisIn<Plan>(state: unknown): Diagnosis<Plan> | undefined {
  const diagnosis = isRecord(state) ? state.diagnosis : undefined;
  const isWhole =
    isRecord(diagnosis) && Array.isArray(diagnosis.facts) && Array.isArray(diagnosis.changes);
  return isWhole ? (diagnosis as unknown as Diagnosis<Plan>) : undefined;
}

/** The first line of what `toReflection` gives. */
export const OWN_FACTS = /^Facts: .*\n/;

export const toReflection = ({ facts }: Diagnosis, { text }: Change): string =>
  `Facts: ${facts.join(" ")}\nNext time: ${text}`;

/** The one that the last trial's reflection names, or else the likeliest. None for a fresh sample. */
export function changeFor<Plan>(input: ActorInput<unknown, unknown>): Change<Plan> | undefined {
  const last = input.trials.at(-1);
  const diagnosis = isRetry(input) ? diagnosisIn<Plan>(last?.state) : undefined;
  const isChosen = (change: Change): boolean =>
    last?.reflection === toReflection(diagnosis as Diagnosis, change);
  return diagnosis?.changes.find(isChosen) ?? diagnosis?.changes[0];
}
