import type { Assessment, Route } from "../core/assessment.js";
import { plural } from "../core/text.js";
import type { Standing } from "./standing.js";

/** To one decimal at most, as `97.5%`. */
export const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`;

type Progress = Pick<Standing, "reviews" | "needed" | "hasChanged">;

/** Why nothing passes by itself yet, and what it takes. */
export function unearned({ reviews, needed, hasChanged }: Progress, maxError: number): string {
  const bound = `an error of at most ${percent(maxError)}`;
  const since = hasChanged
    ? " since too many passes proved wrong"
    : " of this model and instruction";
  if (reviews === 0 && !hasChanged)
    return `This model and instruction have no reviews yet. To show ${bound} takes at least ${plural(needed, "more review")}.`;
  return `${plural(reviews, "review")}${since} cannot show ${bound}. It takes at least ${plural(needed, "more review")}.`;
}

/** Why an output waits. */
export function doubtOf(
  route: Exclude<Route, "passed">,
  { confidence, threshold, maxError }: Pick<Assessment, "confidence" | "threshold" | "maxError">,
  standing: Progress,
): string {
  return {
    audit: "It would have passed, and was drawn at random for an audit.",
    unearned: unearned(standing, maxError),
    low: `Its confidence is ${percent(confidence)}, and ${percent(threshold ?? 1)} is needed.`,
    unfamiliar: "Its input is unlike any that was reviewed.",
  }[route];
}
