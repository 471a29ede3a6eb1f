import {
  context,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { RunEvent } from "../../core/events.js";
import { manifest } from "../../system/manifest.js";
import { callAttributes, modelAttributes, usageAttributes } from "./attributes.js";

export interface TraceOptions {
  /** By default the global provider's. */
  tracer?: Tracer;
  /** Also record prompts, replies, feedback and error messages. Default false. */
  captureContent?: boolean;
}

/**
 * Makes an `onEvent` that records spans for runs, trials and model calls, by the GenAI conventions.
 * It may serve many runs. A call that a resume answers from the journal gets no second span.
 */
export function traceEvents(options: TraceOptions = {}): (event: RunEvent) => void {
  const { tracer = trace.getTracer("reflexion-ts", manifest().version), captureContent = false } =
    options;
  const open = new Map<string, { run: Span; trial?: Span }>();
  const start = (name: string, parent: Span | undefined, settings: SpanOptions): Span => {
    const active = context.active();
    return tracer.startSpan(name, settings, parent ? trace.setSpan(active, parent) : active);
  };

  return (event) => {
    const { runId, at } = event;
    if (event.type === "run-start" && !event.replayed) {
      const attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "reflexion",
        ...modelAttributes(event.model),
        "reflexion.run.id": runId,
        "reflexion.run.resumed": event.resumed,
      };
      const outer = open.get(event.parentId ?? "");
      const parent = outer?.trial ?? outer?.run;
      const run = start("invoke_agent reflexion", parent, { attributes, startTime: at });
      open.set(runId, { run });
    }
    const spans = open.get(runId);
    if (!spans) return;
    if (event.type === "trial-start") {
      const startTime = event.replayed ? Date.now() : at;
      spans.trial?.end(startTime);
      const attributes = { "reflexion.trial.number": event.trial };
      spans.trial = start("trial", spans.run, { attributes, startTime });
    } else if (event.type === "model-call" && !event.replayed) {
      const attributes = callAttributes(event, captureContent);
      start(`chat ${attributes["gen_ai.request.model"]}`, spans.trial ?? spans.run, {
        kind: SpanKind.CLIENT,
        attributes,
        startTime: at - event.latencyMs,
      }).end(at);
    } else if (event.type === "verdict") {
      const { verdict } = event;
      const judged = verdict.status === "unjudged" ? undefined : verdict;
      spans.trial?.setAttributes({
        "reflexion.verdict.status": verdict.status,
        "reflexion.verdict.score": judged?.score,
        "reflexion.verdict.feedback": captureContent ? judged?.feedback : undefined,
      });
    } else if (event.type === "run-end") {
      const { status, stopReason, score, basis, usage, errorCode, message } = event.result;
      spans.run.setAttributes({
        ...usageAttributes(usage),
        "reflexion.run.status": status,
        "reflexion.run.stop_reason": stopReason,
        "reflexion.run.score": score ?? undefined,
        "reflexion.run.basis": basis ?? undefined,
        "reflexion.run.usd": usage.usd ?? undefined,
        "error.type": errorCode,
      });
      if (errorCode)
        spans.run.setStatus({
          code: SpanStatusCode.ERROR,
          message: captureContent ? message : errorCode,
        });
      // Ends its spans, and those of any nested runs that it left unfinished.
      for (const [id, each] of open) {
        if (id !== runId && !id.startsWith(`${runId}/`)) continue;
        each.trial?.end(at);
        each.run.end(at);
        open.delete(id);
      }
    }
  };
}
