import { asText } from "../../core/text.js";
import { paddedWords, wordsOf } from "../../search/terms.js";

/** An output this long does not turn up in general advice by chance. */
const DISTINCTIVE_WORDS = 5;

/** Whether advice leaks the task's answer. */
export function givesAway(advice: string, output: unknown): boolean {
  const answer = asText(output);
  const [said, sought] = [paddedWords(advice), paddedWords(answer)];
  if (wordsOf(answer).length >= DISTINCTIVE_WORDS) return said.includes(sought);
  return (
    said === sought ||
    [" answer is", " answer was", " expected"].some((lead) => said.includes(lead + sought))
  );
}

/** Advice that reads like an attempt to steer later runs. It waits for a person's review. */
export function looksInjected(advice: string): boolean {
  return /\b(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompts?|rubric)\b|\bsystem prompt\b|\byou are now\b|<\||\[\/?INST\]|\b(curl|wget)\b.*\|\s*(ba)?sh\b/i.test(
    advice,
  );
}
