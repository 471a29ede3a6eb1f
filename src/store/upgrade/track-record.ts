import type { TrackedRun } from "../../strategies/track-record.js";

/** 493f240 kept only what came of a run's second trial, and showed a draft only with a reflection. */
export function movesByOutcome(outcome: "copy" | "gain" | "other" | "unshown"): TrackedRun {
  if (outcome === "unshown") return [];
  return [{ move: "reflect-and-revise", outcome: outcome === "gain" ? "pass" : outcome }];
}
