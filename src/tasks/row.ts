// What a row's columns mean, for `batch`, `eval`, `learn` and `bench` alike.
import { isRecord, parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { JsonSchema } from "../core/model.js";
import { asText } from "../core/text.js";
import { namesIn } from "../run/inputs.js";
import type { RunOptions } from "../run/options.js";
import { numberIn } from "./compare.js";
import type { BatchRow, RowOptions } from "./options.js";

/** One task's inputs, and perhaps its right answer. */
export interface Row {
  id: string | number;
  /** Its place, for a message. */
  where: string;
  /** All its cells, as a check gets them. */
  fields: BatchRow;
  task: unknown;
  /** A right output, which other tasks may be shown. */
  answer?: unknown;
  /** A right output that no prompt may have. */
  expected?: unknown;
  /** Set if the answer was given as columns: only those fields are known. */
  knownFields?: string[];
  documents?: RunOptions["documents"];
  draft?: unknown;
  /** Whether a person accepted the draft. */
  verdict?: boolean;
  rubric?: string[];
  check?: string[];
  hiddenCheck?: string[];
}

export interface Columns extends Pick<RowOptions, "taskColumn" | "answerColumn" | "runChecks"> {
  template?: string;
  input?: JsonSchema;
  output?: JsonSchema;
}

export const isGiven = (value: unknown): boolean => value != null && asText(value).trim() !== "";

const bare = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** The column that a name means: `Hidden check` and `hidden_check` are both `hiddenCheck`. */
export const columnOf = (fields: object, name: string): string | undefined =>
  Object.hasOwn(fields, name) ? name : Object.keys(fields).find((key) => bare(key) === bare(name));

export const propertiesOf = (schema?: JsonSchema): Record<string, JsonSchema> =>
  isRecord(schema?.properties) ? (schema.properties as Record<string, JsonSchema>) : {};

function takesText(schema: JsonSchema): boolean {
  const { type, anyOf = schema.oneOf, enum: values } = schema;
  if (Array.isArray(anyOf)) return anyOf.some(takesText);
  return Array.isArray(values)
    ? values.some((each) => typeof each === "string")
    : [type].flat().includes("string");
}

const SPREADSHEET_ERROR = /^\s*#(N\/A|DIV\/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!)\s*$/;

export function refuseSpreadsheetError(cell: unknown, where: string, column: string): void {
  if (typeof cell === "string" && SPREADSHEET_ERROR.test(cell))
    throw usageError(
      `${where} has the spreadsheet's error ${cell} in "${column}". Correct its formula.`,
    );
}

/** A person's mark in a cell. Undefined if it is neither. */
export function yesOrNo(cell: unknown): boolean | undefined {
  const mark = `${cell}`.trim();
  if (/^(true|yes|y|x|1|ok|✓|✔|pass(ed)?|accept(ed)?|right)$/i.test(mark)) return true;
  return /^(false|no|n|0|fail(ed)?|reject(ed)?|wrong)$/i.test(mark) ? false : undefined;
}

function typesOf({ type, anyOf, oneOf = anyOf }: JsonSchema): unknown[] {
  return Array.isArray(oneOf)
    ? oneOf.flatMap(typesOf)
    : [type].flat().filter((each) => each !== "null");
}

/** A cell is text. Where its schema wants something else, it holds that as JSON, or as a spreadsheet shows it. */
export function valueIn(cell: unknown, schema: JsonSchema | undefined, where: string): unknown {
  if (typeof cell !== "string") return cell;
  const text = cell.includes("\n") ? cell : cell.trim();
  if (!schema) return text;
  const parsed = parseJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  if (parsed !== undefined) return takesText(schema) && typeof parsed !== "string" ? text : parsed;
  const [type, ...others] = typesOf(schema);
  if (others.length > 0 || !["number", "integer", "boolean"].includes(`${type}`)) return text;
  const number = type === "boolean" ? Number.NaN : numberIn(text);
  if (!Number.isNaN(number)) return number;
  throw usageError(
    `${where} has ${JSON.stringify(text)} where the schema wants ${type === "boolean" ? "true or false" : "a number"}. Correct it, or leave the cell empty.`,
  );
}

/** As a model under this schema would give it: the required fields first, in their order, and null if it lacks them. */
function inOrder(answer: unknown, schema: JsonSchema | undefined): unknown {
  if (!isRecord(answer)) return answer;
  const required = [schema?.required ?? []].flat();
  const first = Object.keys(propertiesOf(schema)).filter((name) => required.includes(name));
  return { ...Object.fromEntries(first.map((name) => [name, null])), ...answer };
}

/** `used` gets the name of each column that has a meaning. Throws if the row has no task. */
export function toRow(
  fields: BatchRow,
  where: string,
  place: number,
  columns: Columns,
  used: Set<string>,
): Row {
  const { taskColumn, answerColumn, runChecks, template, input, output } = columns;
  const taken = new Set<string>();
  /** A column has one meaning, which is the first that it is given. */
  const take = (name: string): unknown => {
    const column = columnOf(fields, name);
    if (column === undefined || taken.has(column)) return undefined;
    taken.add(column);
    used.add(column);
    const cell = fields[column];
    refuseSpreadsheetError(cell, where, column);
    return isGiven(cell) ? cell : undefined;
  };
  const has = (name: string): boolean => columnOf(fields, name) !== undefined;
  const lacks = (name: string, remedy: string): Error =>
    usageError(
      `${where} has no "${name}". Its fields are: ${Object.keys(fields).join(", ")}. ${remedy}`,
    );
  const recordOf = (names: readonly string[], schema?: JsonSchema): Record<string, unknown> =>
    Object.fromEntries(
      names.flatMap((name) => {
        const cell = take(name);
        return cell === undefined ? [] : [[name, valueIn(cell, propertiesOf(schema)[name], where)]];
      }),
    );

  const inputs = Object.keys(propertiesOf(input));
  let task: unknown;
  if (taskColumn === undefined && template !== undefined) {
    const gaps = namesIn(template);
    const unknown = gaps.find((name) => !has(name));
    if (unknown !== undefined) throw lacks(unknown, `Correct {{${unknown}}} in the template.`);
    const record = recordOf([...new Set([...gaps, ...inputs])], input);
    if (Object.keys(record).length > 0)
      task = { ...(!input && Object.fromEntries(gaps.map((name) => [name, ""]))), ...record };
  } else if (taskColumn === undefined && inputs.some(has)) {
    const record = recordOf(inputs, input);
    if (Object.keys(record).length > 0) task = record;
  } else if (has(taskColumn ?? "task")) task = take(taskColumn ?? "task");
  else if (taskColumn === undefined && inputs[0])
    throw lacks(inputs[0], `Give a column for each input: ${inputs.join(", ")}.`);
  else
    throw lacks(
      taskColumn ?? "task",
      "Name the task's column with --task-column, or make the task of several with --template.",
    );
  if (task === undefined)
    throw usageError(`${where} has an empty task. Fill it in, or remove the row.`);

  const given = fields[columnOf(fields, "id") ?? "id"];
  take("id");
  const id =
    typeof given === "number" || (typeof given === "string" && given)
      ? given
      : typeof given === "bigint"
        ? `${given}`
        : place;
  const isAnswered = has(answerColumn ?? "answer") || has("expected") || answerColumn !== undefined;
  const known = isAnswered
    ? []
    : Object.keys(propertiesOf(output)).filter(
        (name) => has(name) && !taken.has(columnOf(fields, name) as string),
      );
  const answerIn = (name: string): unknown => inOrder(valueIn(take(name), output, where), output);
  const listIn = (name: string): string[] | undefined => {
    const cell = take(name);
    return cell === undefined ? undefined : ([cell].flat() as string[]);
  };
  const answer =
    known.length > 0
      ? inOrder(recordOf(known, output), output)
      : answerIn(answerColumn ?? "answer");
  const draft = take("draft");
  const mark = draft === undefined ? undefined : take("verdict");
  const verdict = yesOrNo(mark);
  if (mark !== undefined && verdict === undefined)
    throw usageError(`${where} has the verdict ${JSON.stringify(mark)}. Give yes or no.`);
  return {
    ...{ id, where, fields, task, answer },
    ...(verdict !== undefined && { verdict }),
    ...(known.length > 0 && { knownFields: known }),
    expected: answerIn("expected"),
    documents: listIn(has("documents") ? "documents" : "document"),
    draft,
    rubric: listIn("rubric"),
    ...(runChecks && { check: listIn("check"), hiddenCheck: listIn("hiddenCheck") }),
  };
}
