// An output that is one of a few values is chosen, and not composed.
import type { Example } from "../core/examples.js";
import { hash } from "../core/hash.js";
import { asText } from "../core/text.js";
import type { Trial } from "../core/trial.js";
import { isUndecided } from "../core/votes.js";
import type { Validator } from "../critics/schema.js";

/** An enum's values, by the text that names each. */
export type Values = ReadonlyMap<string, unknown>;

/** Undefined unless the output is an enum or a boolean, and each value can be named on a line. */
export function valuesOf({ json = {} }: Validator): Values | undefined {
  const listed = json.enum ?? (json.type === "boolean" && [true, false]);
  if (!Array.isArray(listed) || listed.length === 0) return undefined;
  const values = new Map(listed.map((value) => [asText(value), value]));
  const isNamed = [...values].every(
    ([name, value]) => /^\S(.*\S)?$/.test(name) && (value === null || typeof value !== "object"),
  );
  return isNamed && values.size === listed.length ? values : undefined;
}

export function choiceForm(names: readonly string[], { json }: Validator): string {
  const about = [json?.title, json?.description].filter((text) => typeof text === "string");
  const lead = "Answer with one of these options, as it is written, and nothing else:";
  return [...about, lead, ...names].join("\n");
}

/** The names of the values that have failed. One that only lacks votes has not. */
export async function failedOptions(
  values: Values,
  validator: Validator,
  trials: readonly Trial<unknown>[],
): Promise<string[]> {
  const outputs = new Set(
    trials
      .filter(({ verdict }) => verdict.status === "failed" && !isUndecided(verdict))
      .map(({ output }) => hash(output)),
  );
  const failed: string[] = [];
  for (const [name, value] of outputs.size > 0 ? values : []) {
    // A schema may turn its value into another output.
    const validation = await validator.validate(value);
    if (outputs.has(hash("value" in validation ? validation.value : value))) failed.push(name);
  }
  return failed;
}

const MAX_CONTENDERS = 3;
/** An option contends if it has this share of the leader's votes. */
const CONTENDING_SHARE = 0.25;

/**
 * The examples that decide a choice, for a model whose time goes into reading. Each votes for its
 * option, the nth nearest with 1/n, and the nearest of each leading option is kept. Standing
 * examples all stay, as they are read only once.
 */
export function decidingExamples(
  examples: readonly Example[],
  failed: readonly string[],
): Example[] {
  const tally = new Map<string, { example: Example; votes: number }>();
  const near = examples.filter(({ isStanding, output }) => !isStanding && !failed.includes(output));
  for (const [at, example] of near.entries()) {
    const entry = tally.get(example.output) ?? { example, votes: 0 };
    entry.votes += 1 / (at + 1);
    tally.set(example.output, entry);
  }
  const ranked = [...tally.values()].sort((a, b) => b.votes - a.votes).slice(0, MAX_CONTENDERS);
  const least = CONTENDING_SHARE * (ranked[0]?.votes ?? 0);
  return [
    ...ranked.flatMap(({ example, votes }) => (votes >= least ? example : [])),
    ...examples.filter(({ isStanding }) => isStanding),
  ];
}
