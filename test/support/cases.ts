import { readFileSync } from "node:fs";

/** Untidy replies with the right reading of each. Model-written and model-labelled. */
export function replyCases(role) {
  return readFileSync(new URL("../cases/replies.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((each) => each.role === role);
}
