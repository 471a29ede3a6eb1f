// Whether an output is a row's right answer, whole and field by field.
import { isRecord, parseJson } from "../core/codec.js";
import { defineCritic } from "../core/critic-traits.js";
import { messageOf, usageError } from "../core/errors.js";
import { asText, clip } from "../core/text.js";
import type { AnyCritic } from "../critics/basic.js";
import { unfence } from "../prompts/json.js";
import { isSame } from "./compare.js";
import type { RowOptions } from "./options.js";
import type { Row } from "./row.js";

/** The name of the one field of an output that is no record. */
export const WHOLE = "*";

export interface FieldScore {
  name: string;
  right: boolean;
  /** Undefined where it is not filled. */
  output: unknown;
  answer: unknown;
}

type Comparisons = NonNullable<RowOptions["compare"]>;

const isPlainRecord = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && !("toJSON" in value);

function recordIn(value: unknown): Record<string, unknown> | undefined {
  const held = typeof value === "string" ? parseJson(unfence(value.trim())) : value;
  return isPlainRecord(held) ? held : undefined;
}

/** A field that is absent, null or empty is not filled. One that has its own comparison is not taken apart. */
function filledIn(
  record: Record<string, unknown>,
  compare: Comparisons,
  path = "",
): [string, unknown][] {
  return Object.entries(record).flatMap(([key, value]): [string, unknown][] => {
    const name = `${path}${key}`;
    if (value == null || value === "" || (Array.isArray(value) && value.length === 0)) return [];
    return isPlainRecord(value) && !Object.hasOwn(compare, name)
      ? filledIn(value, compare, `${name}.`)
      : [[name, value]];
  });
}

/** Of each field that either fills. An output is right if all of them are. */
export function scoreFields(
  output: unknown,
  answer: unknown,
  row: Row,
  compare: Comparisons = {},
): FieldScore[] {
  const wanted = Object.hasOwn(compare, WHOLE) ? undefined : recordIn(answer);
  const given = wanted && recordIn(output);
  const answers = new Map(wanted ? filledIn(wanted, compare) : [[WHOLE, answer]]);
  const outputs = new Map(
    given ? filledIn(given, compare) : [[WHOLE, output ?? (wanted ? "" : undefined)]],
  );
  const howOf = (name: string): Comparisons[string] | undefined =>
    Object.hasOwn(compare, name) ? compare[name] : undefined;
  const isScored = (name: string): boolean =>
    howOf(name) !== "ignore" &&
    (name === WHOLE || (row.knownFields?.includes(name.split(".")[0] as string) ?? true));
  try {
    return [...new Set([...answers.keys(), ...outputs.keys()])].filter(isScored).map((name) => {
      const [own, right] = [outputs.get(name), answers.get(name)];
      return {
        name,
        output: own,
        answer: right,
        right: own !== undefined && right !== undefined && isSame(own, right, howOf(name), name),
      };
    });
  } catch (error) {
    throw usageError(`${row.where}: ${messageOf(error)}`, error);
  }
}

/** What a row's output is scored by, if it has that. */
export const truthOf = ({ expected, answer }: Row): unknown => expected ?? answer;

export const isRight = (output: unknown, row: Row, compare?: Comparisons): boolean =>
  scoreFields(output, truthOf(row), row, compare).every(({ right }) => right);

/** Passes the row's right answer, and never gives it away. Undefined if the row has none. */
export function answerCritic(row: Row, compare?: Comparisons): AnyCritic | undefined {
  const truth = truthOf(row);
  if (truth === undefined) return undefined;
  const critic: AnyCritic = ({ output }) =>
    isRight(output, row, compare) || {
      passed: false,
      feedback: `This is not the expected answer: ${clip(asText(output), 200)}`,
    };
  // Stored runs hold this identity.
  return defineCritic(critic, { identity: ["equals", truth, true] });
}

/** Refuses, before anything is spent, an answer that cannot be read and a comparison for a field that none has. */
export function checkAnswers(rows: readonly Row[], compare: Comparisons = {}): void {
  const names = new Set([WHOLE]);
  // The user's functions are for outputs, and are not tried on answers.
  const known = Object.entries(compare).map(([name, how]) => [
    name,
    typeof how === "function" ? () => true : how,
  ]);
  for (const row of rows)
    for (const { name } of truthOf(row) === undefined
      ? []
      : scoreFields(truthOf(row), truthOf(row), row, Object.fromEntries(known)))
      names.add(name);
  const unknown = Object.keys(compare).find(
    (name) => !names.has(name) && compare[name] !== "ignore",
  );
  if (unknown !== undefined)
    throw usageError(
      `No answer has a field "${unknown}" to compare. They have: ${[...names].join(", ")}.`,
    );
}
