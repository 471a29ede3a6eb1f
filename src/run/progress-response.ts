import { type ErrorCode, ReflexionError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import type { Result, StopReason } from "../core/result.js";
import { checkFields, FLAG } from "../core/rules.js";
import { toJson } from "../core/text.js";
import type { Basis, Verdict } from "../core/verdict.js";
import type { RunStream } from "./run-stream.js";

/** Proxies close a connection that is silent for long. */
const KEEP_ALIVE_MS = 15_000;

export interface ProgressOptions {
  /** Also send every draft as it is written, and the feedback on it. */
  drafts?: boolean;
  /** Also send the draft that waits for approval, for the page of the person who gives it. */
  waitingDraft?: boolean;
}

/** The `data` of one server-sent event. The last is a `result` or an `error`. */
export type ProgressEvent =
  | { type: "start"; runId: string; maxTrials: number }
  | { type: "trial"; trial: number }
  /** Only with `drafts`. `restart` voids the text before it. */
  | { type: "text"; trial: number; text: string; restart?: true }
  /** Only with `drafts`. */
  | { type: "draft"; trial: number; output: unknown }
  /** `feedback` only with `drafts`, as it may quote one. */
  | {
      type: "verdict";
      trial: number;
      status: Verdict["status"];
      score: number | null;
      feedback?: string;
    }
  | {
      type: "result";
      runId: string;
      status: Result["status"];
      stopReason: StopReason;
      errorCode?: ErrorCode;
      basis: Basis | null;
      score: number | null;
      bestTrial: number | null;
      /** Null unless it passed, or the options ask for it. */
      output: unknown;
    }
  /** The run could not start. The stream's own `result` rejects with the reason. */
  | { type: "error"; errorCode?: ErrorCode };

/** Each field is named here, so that nothing that is added to the journal's events can reach a page. */
function forPage(
  event: RunEvent,
  { drafts, waitingDraft }: ProgressOptions,
): ProgressEvent | false | undefined {
  if (event.parentId) return undefined;
  switch (event.type) {
    case "run-start":
      return { type: "start", runId: event.runId, maxTrials: event.maxTrials };
    case "trial-start":
      return { type: "trial", trial: event.trial };
    case "output-delta": {
      const { trial, text, restart } = event;
      return drafts && (text !== "" || restart) && { type: "text", trial, text, restart };
    }
    case "attempt":
      return drafts && { type: "draft", trial: event.trial, output: event.attempt.output };
    case "verdict": {
      const { trial, verdict } = event;
      if (verdict.status === "unjudged")
        return { type: "verdict", trial, status: "unjudged", score: null };
      const { status, score, feedback } = verdict;
      return { type: "verdict", trial, status, score, ...(drafts && { feedback }) };
    }
    case "run-end": {
      const { runId, status, stopReason, errorCode, basis, score, bestTrial } = event.result;
      const isWaiting = stopReason === "waiting" && status === "unjudged";
      const output =
        status === "passed" || drafts || (waitingDraft && isWaiting) ? event.result.output : null;
      return {
        type: "result",
        runId,
        status,
        stopReason,
        errorCode,
        basis,
        score,
        bestTrial,
        output,
      };
    }
    default:
      return undefined;
  }
}

/**
 * A run's progress as server-sent events that are safe to forward to a page: no task, prompt, lesson
 * or error message, and no output that has not passed. If the page leaves, the run is aborted.
 *
 * @example
 * ```ts
 * import { progressResponse, stream } from "reflexion-ts";
 *
 * export async function POST(request: Request): Promise<Response> {
 *   return progressResponse(stream(await request.text(), { model: "ollama:qwen3" }));
 * }
 * ```
 */
export function progressResponse(run: RunStream<unknown>, options: ProgressOptions = {}): Response {
  checkFields(options, { drafts: FLAG, waitingDraft: FLAG });
  const events = run[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  let keepAlive: ReturnType<typeof setInterval>;
  const next = async (): Promise<ProgressEvent | undefined> => {
    try {
      for (let step = await events.next(); !step.done; step = await events.next()) {
        const shown = forPage(step.value, options);
        if (shown) return shown;
      }
      return undefined;
    } catch (error) {
      return { type: "error", errorCode: error instanceof ReflexionError ? error.code : undefined };
    }
  };
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      keepAlive = setInterval(() => controller.enqueue(encoder.encode(":\n\n")), KEEP_ALIVE_MS);
      const stop = (): void => clearInterval(keepAlive);
      run.result.then(stop, stop);
    },
    async pull(controller) {
      const event = await next();
      if (event) controller.enqueue(encoder.encode(`data: ${toJson(event)}\n\n`));
      else controller.close();
    },
    async cancel() {
      clearInterval(keepAlive);
      await events.return?.();
    },
  });
  const headers = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(body, { headers });
}
