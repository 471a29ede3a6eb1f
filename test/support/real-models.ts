/** Big enough to act on feedback. */
export const CAPABLE = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
/** For plumbing only. */
export const TINY = "HuggingFaceTB/SmolLM2-135M-Instruct";

/** A variable that `.ci/run` sets. Without it a test fails, and is never skipped. */
export function required(variable: string): string {
  const value = process.env[variable];
  if (value) return value;
  throw new Error(`${variable} is not set. Run this suite with .ci/run.`);
}
