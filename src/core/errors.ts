export type ErrorCode =
  /** A mistake in the call: an option, flag, file or run id. The only kind that `solve` throws. */
  | "usage"
  /** The provider could not be reached, or answered with an error. */
  | "model"
  | "timeout"
  | "context-overflow"
  /** A model's replies could not be read, however often it was asked. */
  | "unreadable"
  | "unjudged"
  /** The store failed, or a resumed run no longer matches its journal. */
  | "journal"
  /** An actor, reflector or strategy threw. */
  | "role";

/** Its message names the cause and the remedy, and is fit to show without a stack trace. */
export class ReflexionError extends Error {
  override readonly name: string = "ReflexionError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Unwinds a run whose budget is spent, whose caller aborted, or which has to wait. Roles must let it through. */
export class RunStopped extends Error {
  override readonly name: string = "RunStopped";

  constructor(
    readonly reason: "budget" | "aborted" | "waiting",
    message: string,
    /** The run that was stopped: a nested run passes its parent's stop upwards. */
    readonly runId: string,
  ) {
    super(message);
  }
}

export function usageError(message: string, cause?: unknown): ReflexionError {
  return new ReflexionError("usage", message, { cause });
}

export function hasCode(error: unknown, code: ErrorCode): error is ReflexionError {
  return error instanceof ReflexionError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
