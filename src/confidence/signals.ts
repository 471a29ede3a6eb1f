// What hints at whether an output is right. None is the model's word on its own work.
import type { Signals } from "../core/assessment.js";
import { leavesOf, parseJson } from "../core/codec.js";
import { type Guess, leadOf } from "../core/examples.js";
import { asText, clip, toJson } from "../core/text.js";
import { paddedWords, wordsOf } from "../search/terms.js";

/** Of the neighbours, those whose conventions a record is held against. */
const COMPARED = 32;
const MAX_CHARS = 20_000;

const sign = (holds: boolean): number => (holds ? 1 : -1);
const shareOf = <T>(items: readonly T[], holds: (item: T) => boolean): number =>
  items.filter(holds).length / Math.max(1, items.length);

/** An output as an example holds it. */
export const labelOf = (output: unknown): string =>
  typeof output === "string" ? output.trimEnd() : toJson(output);

export function memorySignals(guess: Guess | undefined, label: string): Signals {
  if (!guess) return {};
  const { ranked, likeness } = guess;
  if (ranked.length === 0) return { likeness };
  const support = ranked.find(([each]) => each === label)?.[1] ?? 0;
  return { likeness, support, lead: leadOf(guess, label), agrees: sign(ranked[0]?.[0] === label) };
}

/** The filled fields, each with its words. A text is one field. */
function fieldsOf(output: unknown): [name: string, words: string][] {
  return Array.from(leavesOf(output))
    .filter(([, value]) => value != null && value !== "")
    .map(([path, value]) => [
      path.replace(/\.\d+/g, ""),
      paddedWords(clip(asText(value), MAX_CHARS)),
    ]);
}

const unusedIn = (input: string, fields: readonly [string, string][]): string[] => {
  const used = new Set(fields.flatMap(([, words]) => words.split(" ")));
  return wordsOf(clip(input, MAX_CHARS)).filter((word) => !used.has(word));
};

/** Whether the output stands in its input and, if it is a record, is cut from it as like examples are. */
export function textSignals(output: unknown, input: string, guess: Guess | undefined): Signals {
  const fields = fieldsOf(output);
  const text = paddedWords(input);
  const inputWords = new Set(text.split(" "));
  const signals = {
    quoted: sign(fields.every(([, words]) => text.includes(words))),
    quotedWords: shareOf(
      fields.flatMap(([, words]) => words.trim().split(" ")),
      (word) => inputWords.has(word),
    ),
  };
  if (typeof output !== "object" || !guess?.neighbours.length) return signals;

  const examples = guess.neighbours.slice(0, COMPARED).map(({ task, output }) => {
    const own = fieldsOf(parseJson(output));
    return { fields: own, unused: unusedIn(task, own) };
  });
  const shapeOf = (own: typeof fields): string =>
    `${[...new Set(own.map(([name]) => name))].sort()}`;
  const known = new Set(examples.flatMap((each) => each.fields.map(String)));
  const spare = new Set(examples.flatMap(({ unused }) => unused));
  const isKnown = (field: [string, string]): boolean => known.has(`${field}`);
  const strays = unusedIn(input, fields).filter((word) => !spare.has(word));
  // A value that starts or ends with a word that the examples leave out has likely taken too much.
  const isOvercut = ([, words]: [string, string]): boolean =>
    [0, -1].some((at) => spare.has(words.trim().split(" ").at(at) as string));
  return {
    ...signals,
    knownShape: Math.sqrt(shareOf(examples, (each) => shapeOf(each.fields) === shapeOf(fields))),
    knownValues: shareOf(fields, isKnown),
    strayWords: strays.length / (1 + strays.length),
    overcut: Number(fields.some((field) => !isKnown(field) && isOvercut(field))),
  };
}

/** A model's probabilities crowd near 1, where their odds still differ. */
export function probabilitySignal(probability: number | undefined): Signals {
  if (probability === undefined) return {};
  return { probability: Math.tanh(Math.log(probability / (1 - probability)) / 6) };
}
