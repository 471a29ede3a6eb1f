import type { Assessment, Ruling } from "../core/assessment.js";
import type { Owner } from "../core/scope.js";

/** It has no assessment if no output passed the run's other critics. */
export interface AssessedRun extends Owner, Partial<Assessment> {
  /** Rises with each run. */
  number: number;
  /** Milliseconds since 1970. */
  at: number;
  calls: number;
  tokens: number;
  usd?: number;
  ruling?: Ruling;
  /** It needs a person. */
  isOpen: boolean;
}

export type WithAssessment = AssessedRun & Assessment;

/** @internal */
export interface AssessmentStore {
  /** Changes with each review, and with every so many runs. */
  version(setUp: string): Promise<string>;
  /** The latest of a set-up that were reviewed and of all, oldest first. */
  history(
    setUp: string,
    kept: { reviews: number; tasks: number },
  ): Promise<{ reviewed: WithAssessment[]; recent: WithAssessment[] }>;
  /** Oldest first, without their candidates. */
  list(whose: Partial<Owner>): Promise<AssessedRun[]>;
  /** The ids of the runs that may wait for a person, the most useful first. */
  waiting(which: Partial<Owner> & { batchId?: string }): Promise<string[]>;
}
