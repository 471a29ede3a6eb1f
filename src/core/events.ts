import type { Document } from "./brief.js";
import type { Usage } from "./budget.js";
import type { RecalledExample } from "./examples.js";
import type { Lesson, RecalledLesson } from "./lessons.js";
import type { JsonSchema, ModelRequest, Progress, Reply } from "./model.js";
import type { Move } from "./move.js";
import type { Result } from "./result.js";
import type { Attempt } from "./trial.js";
import type { Verdict } from "./verdict.js";

/** What a reader of a stored run needs, to check a correction or to try its task again. */
export interface RunSetUp {
  /** The kind of work, such as `code`. Unset for plain work. */
  job?: string;
  program?: string;
  /** It only measured, for `eval` or `learn`, and is no work of the user's. */
  isMeasurement?: true;
  instructions?: string;
  template?: string;
  /** What the template made the task of. */
  inputs?: unknown;
  draft?: unknown;
  schema?: JsonSchema;
  maxError?: number;
}

export type EventBody<Output = unknown> =
  | ({
      type: "run-start";
      task: unknown;
      /** Set if it has any. */
      documents?: readonly Document[];
      /** Whose data it is, unless that is `default`. */
      scope?: string;
      model?: string;
      /** Set if its critic has one. */
      criticVersion?: string;
      maxTrials: number;
      resumed: boolean;
    } & RunSetUp)
  | { type: "lessons-recalled"; trial: number; lessons: readonly RecalledLesson[] }
  | { type: "examples-recalled"; examples: readonly RecalledExample[]; instruction?: string }
  | { type: "lessons-learned"; lessons: readonly Lesson[] }
  | { type: "trial-start"; trial: number; move: Move }
  | {
      /** A preview of the output. Not stored. */
      type: "output-delta";
      trial: number;
      text: string;
      /** Voids the text before it. */
      restart?: true;
      /** A piece of any role's thinking, while `text` is empty. */
      reasoning?: string;
    }
  | { type: "attempt"; trial: number; attempt: Attempt<Output> }
  | { type: "gave-up"; trial: number; reason: string }
  | { type: "verdict"; trial: number; verdict: Verdict; repeatOf?: number }
  | { type: "reflection"; trial: number; text: string }
  | {
      type: "model-call";
      trial: number;
      role: Role;
      model: string;
      request: ModelRequest;
      reply: Reply;
      usage: Usage;
      latencyMs: number;
    }
  | {
      type: "effect";
      trial: number;
      role: Role;
      /** What the value is, such as `action` or `search`; `other` if the role did not say. */
      kind?: string;
      value: unknown;
    }
  | {
      type: "notice";
      message: string;
      /** The keys of earlier events that are out of date, and whose steps are done again. */
      replaces?: string[];
      /** Of a call that gave no reply, or of another program. It counts toward the budget. */
      usage?: Usage;
    }
  /** Not stored. */
  | ({ type: "progress" } & Progress)
  | { type: "run-end"; result: Result<Output> };

export interface EventHeader {
  runId: string;
  /** Set on the events of a nested run. */
  parentId?: string;
  /** Its place in the run: a path of trial, role and name. A later event replaces one with its key. */
  key: string;
  /** Milliseconds since 1970. */
  at: number;
  /** The time that the run has taken, without the pauses before a resume. */
  elapsedMs: number;
  /** Of a model call's or an effect's input, in a stored run. */
  inputHash?: string;
  /** It happened before this resume, and comes from the journal. */
  replayed?: true;
}

export type RunEvent<Output = unknown> = EventBody<Output> & EventHeader;

/** What an event adds to its run's usage: that of a model call, answered or not. */
export function usageIn(event: EventBody): Usage | undefined {
  return event.type === "model-call" || event.type === "notice" ? event.usage : undefined;
}

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

export type Role = "actor" | "critic" | "reflector" | "memory" | "strategy";
