/** How the next trial is made. */
export interface Move {
  /** What the actor sees. A reflection is paid for only if it will be shown. */
  show: readonly ("last-attempt" | "feedback" | "reflections")[];
  temperature?: number;
  /** The prompt gives the trial's number, so that a model that takes no temperature may still answer anew. */
  varyPrompt?: boolean;
  /** A model's name, or `escalateTo`, in place of the run's model. */
  model?: string;
  /** Go on although the last trial was a repeat, which otherwise stops the run as `stalled`. */
  allowRepeat?: boolean;
  /** Why, in a few words, for a person who follows the run. */
  reason?: string;
}

export const SAMPLE_TEMPERATURE = 0.8;

/** A sample that sees nothing of earlier trials. */
export function freshSample({ temperature = SAMPLE_TEMPERATURE, ...move }: Partial<Move>): Move {
  return { ...move, show: [], temperature, varyPrompt: true, allowRepeat: true };
}
