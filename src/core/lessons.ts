/** Advice that outlives its run. */
export interface Lesson {
  id: string;
  text: string;
}

export interface RecalledLesson extends Lesson {
  /** Set if a random draw decided whether to keep it from the actor, for the whole run. */
  withheld?: boolean;
}
