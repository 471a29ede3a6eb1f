// What the main entry and the edge entry both export.

export type { Brief, Document, FileDocument } from "../core/brief.js";
export type { Budget, Usage } from "../core/budget.js";
export { defineCritic } from "../core/critic-traits.js";
export { type ErrorCode, ReflexionError } from "../core/errors.js";
export type { EventBody, EventHeader, EventOf, Role, RunEvent } from "../core/events.js";
export type { Example, RecalledExample } from "../core/examples.js";
export type { Lesson, RecalledLesson } from "../core/lessons.js";
export type {
  AiSdkModel,
  Attachment,
  JsonSchema,
  Message,
  Model,
  ModelControls,
  ModelLike,
  ModelRequest,
  Price,
  Progress,
  Reply,
  TokenCounts,
  ToolCall,
  ToolSpec,
} from "../core/model.js";
export type { Move } from "../core/move.js";
export type { Result, StopReason } from "../core/result.js";
export type {
  Actor,
  ActorInput,
  Context,
  Critic,
  CriticTraits,
  Memory,
  ModelCall,
  Outcome,
  Reflector,
  ReflectorInput,
  Submission,
} from "../core/roles.js";
export type { Stop } from "../core/strategy.js";
export {
  type Act,
  type Attempt,
  attempt,
  giveUp,
  type JudgedTrial,
  type Trial,
} from "../core/trial.js";
export type {
  Basis,
  Issue,
  Judged,
  Judgement,
  PartialVerdict,
  Severity,
  Unjudged,
  Verdict,
  Vote,
} from "../core/verdict.js";
export { type AgreementOptions, agreement } from "../critics/agreement.js";
export { alwaysFail, alwaysPass, equals, scored } from "../critics/basic.js";
export { allOf, anyOf } from "../critics/combinators.js";
export { type RubricOptions, rubric } from "../critics/rubric.js";
export { matchesSchema, type Schema } from "../critics/schema.js";
export type { ModelOptions, Thinking } from "../models/options.js";
export { type Choice, type ChooseOptions, choose } from "../roles/choose.js";
export type { StrategyName } from "../strategies/named.js";
export type { Strategy, StrategyInput } from "../strategies/strategy.js";
export type { RunOptions, SolveOptions } from "./options.js";
export { type ProgressEvent, type ProgressOptions, progressResponse } from "./progress-response.js";
export type { RunStream } from "./run-stream.js";
