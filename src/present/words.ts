import type { Usage } from "../core/budget.js";
import type { EventOf } from "../core/events.js";
import type { ApprovalRequest, Decision } from "../core/review.js";
import { asText, plural, shellWord } from "../core/text.js";
import type { Basis } from "../core/verdict.js";

export function formatUsage({ calls, inputTokens, outputTokens, usd, estimated }: Usage): string {
  if (calls === 0) return "no model calls";
  if (estimated && inputTokens + outputTokens === 0 && !usd)
    return `${plural(calls, "call")} · usage unknown`;
  const tokens = `${estimated ? "about " : ""}${plural(inputTokens + outputTokens, "token")}`;
  const dollars = usd ? [`$${usd.toFixed(usd < 0.1 ? 4 : 2)}`] : [];
  return [plural(calls, "call"), tokens, ...dollars].join(" · ");
}

/** In local time, as `2026-03-01 14:05`. */
export function formatDate(ms: number): string {
  return new Date(ms).toLocaleString("sv-SE").slice(0, 16);
}

export function formatSeconds(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60
    ? `${(ms / 1000).toFixed(1)} s`
    : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** To at most one decimal, as `7.5`. */
export const formatScore = (score: number): string => `${Number(score.toFixed(1))}`;

/** A share from 0 to 1 as a whole percentage. */
export const formatShare = (share: number): string => `${Math.round(100 * share)}%`;

export function describeCall({ role, model, usage, latencyMs }: EventOf<"model-call">): string {
  return `${role} · ${model} · ${formatUsage(usage)} · ${formatSeconds(latencyMs)}`;
}

export const BASIS_WORDS: Record<Basis, string> = {
  check: "by a check",
  examples: "by the task's examples",
  human: "by a person",
  confidence: "by its confidence",
  "self-tests": "only by tests that a model wrote",
  agreement: "only by the agreement of its samples",
  model: "only by a model",
  partial: "only in part",
};

/** What sets a trial apart from one that revises the last. */
export function describeMove({ trial, move }: EventOf<"trial-start">): string[] {
  return [
    trial > 1 && !move.show.includes("last-attempt") ? "from scratch" : [],
    move.temperature === undefined ? [] : `temperature ${move.temperature}`,
    move.model ?? [],
    move.reason ?? [],
  ].flat();
}

/** It names what waits, so that it cannot answer anything that comes later. */
export function reviewCommand(runId: string, { trial, value }: ApprovalRequest, more = ""): string {
  const call = value.call ? ` --call ${shellWord(value.call.key)}` : "";
  return `reflexion review ${shellWord(runId)} --trial ${trial}${call}${more} --accept | --reject WHY | --correct TEXT`;
}

export function describeDecision(value: Decision): { headline: string; body?: string } {
  const headline = `A person ${value.decision}ed it, ${formatDate(value.at)}`;
  if (value.decision === "accept") return { headline };
  return { headline, body: value.decision === "reject" ? value.reason : asText(value.output) };
}
