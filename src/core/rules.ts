import { usageError } from "./errors.js";
import { clip } from "./text.js";
import { isScore } from "./verdict.js";

/** What an option or a flag must be: in words for the message, and as a test. */
export type Rule = [expected: string, holds: (value: unknown) => boolean];

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const ofType = (type: string, expected: string): Rule => [
  expected,
  (value) => typeof value === type,
];

export const ANYTHING: Rule = ["anything", () => true];
export const TEXT = ofType("string", "text");
export const FLAG = ofType("boolean", "true or false");
export const FUNCTION = ofType("function", "a function");
export const COUNT: Rule = [
  "a whole number from 1",
  (n) => Number.isSafeInteger(n) && Number(n) > 0,
];
export const WHOLE: Rule = [
  "a whole number from 0",
  (n) => Number.isSafeInteger(n) && Number(n) >= 0,
];
export const POSITIVE: Rule = ["a number above 0", (n) => isNumber(n) && n > 0];
export const SCORE: Rule = ["a number from 0 to 10", isScore];
export const SHARE: Rule = ["a number from 0 to 1", (n) => isNumber(n) && n >= 0 && n <= 1];
export const TEMPERATURE: Rule = ["a number from 0 to 2", (n) => isNumber(n) && n >= 0 && n <= 2];
export const RUN_ID: Rule = [
  "1 to 200 printable characters",
  (id) => typeof id === "string" && /^\P{C}{1,200}$/u.test(id),
];

export function oneOf(names: readonly string[]): Rule {
  return [`one of ${names.join(", ")}`, (name) => names.includes(name as string)];
}

/** An unknown option is refused: a misspelt budget would otherwise be no budget. */
export function checkFields(
  fields: object,
  rules: Record<string, Rule>,
  prefix = "",
  noun = "option",
): void {
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) {
      const known = Object.keys(rules).join(", ");
      throw usageError(`There is no ${noun} \`${prefix}${name}\`. The ${noun}s are: ${known}.`);
    }
    if (rule[1](value)) continue;
    const given =
      typeof value === "object"
        ? ""
        : `, not ${clip(typeof value === "string" ? JSON.stringify(value) : String(value), 80)}`;
    throw usageError(`\`${prefix}${name}\` must be ${rule[0]}${given}.`);
  }
}
