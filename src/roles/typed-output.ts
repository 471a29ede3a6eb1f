import { isNestedTooDeep, isRecord, parseJson, TOO_DEEP } from "../core/codec.js";
import type { Actor } from "../core/roles.js";
import { toJson } from "../core/text.js";
import { type Attempt, attempt, toAct } from "../core/trial.js";
import { describeMismatch, type Validator } from "../critics/schema.js";
import { hasLostBackslash } from "../prompts/backslashes.js";
import { blocksIn } from "../prompts/fences.js";
import { type FoundJson, locateJson, unfence, unwrapToolCall } from "../prompts/json.js";

const MAX_CANDIDATES = 20;
const LOST_BACKSLASH = String.raw`A backslash in the JSON would be lost. Within a string, write each one twice, as in "\\frac".`;

/** Asks for JSON that the validator will accept. */
export function answerForm({ json }: Validator): string {
  const { $schema: _, ...schema } = json ?? {};
  return json
    ? `Answer with JSON that matches this schema: ${toJson(schema)}`
    : "Answer with JSON.";
}

/** The value as the schema gives it back, or as it was, with the reason that it fails. */
async function conform(output: unknown, validator: Validator): Promise<Attempt<unknown>> {
  const validation = await validator.validate(output);
  if ("value" in validation) return { output: validation.value };
  return { output, failure: describeMismatch(validation.issues) };
}

/** A schema whose fields are all optional would accept a copy of itself. */
function echoes(value: unknown, { json }: Validator): boolean {
  if (!isRecord(value) || !isRecord(value.properties) || value.type !== "object") return false;
  return toJson(value.properties) === toJson(json?.properties);
}

/** Without marks such as the `[2]` in "see source [2]", which would be read as lists. */
function withoutFootnotes(found: FoundJson[], text: string): FoundJson[] {
  const isMark = ({ start, end }: FoundJson, isAlone: boolean): boolean => {
    const mark = text.slice(start, end);
    if (!/^\[\d{1,3}(, ?\d{1,3}){0,3}\]$/.test(mark) || (isAlone && mark.includes(",")))
      return false;
    const before = (
      text
        .slice(Math.max(0, start - 40), start)
        .split("\n")
        .at(-1) ?? ""
    ).trim();
    if (/(sources?|references?|notes?):$/i.test(before)) return true;
    if (/([:=`*]|\b(is|are|be|gives))$/.test(before)) return false;
    return before !== "" || /^:? *\S/.test(text.slice(end, end + 9).split("\n")[0] ?? "");
  };
  return found.filter((each) => !isMark(each, found.length === 1));
}

/** A value in a reply, with the JSON text that it was read from. */
interface Candidate {
  value: unknown;
  json: string;
}

/** Where a reply fences JSON, even broken JSON, nothing outside the fences is its answer. */
function valuesIn(text: string, validator: Validator): Candidate[] {
  const type = validator.json?.type;
  const whole = (json: string): Candidate[] | undefined => {
    const value = parseJson(json);
    if (value === undefined) return undefined;
    return isNestedTooDeep(value) ? [] : [{ value, json }];
  };
  const located = (part: string): (FoundJson & Candidate)[] =>
    withoutFootnotes(locateJson(part, type !== "object"), part).map((found) => ({
      ...found,
      json: part.slice(found.start, found.end),
    }));
  const alone = whole(unfence(text.trim()));
  if (alone) return alone;
  if (type === "string") return [{ value: text, json: "" }];

  const found = located(text);
  const blocks = blocksIn(text)
    .slice(-MAX_CANDIDATES)
    .filter(({ start }) => !found.some((each) => each.start < start && start < each.end))
    .filter(({ content }) => !echoes(parseJson(content), validator))
    .filter(({ tag, content }) => /^json/.test(tag) || /^\s*[[{]/.test(content) || whole(content));
  if (blocks.length > 0) return blocks.flatMap(({ content }) => whole(content) ?? located(content));
  // Beside a value that holds something, empty brackets are a remark on it.
  const filled = found.filter(({ json }) => !/^.\s*.$/.test(json));
  return filled.length > 0 ? filled : found;
}

/** Reads JSON from text. Of several values, the last that matches wins, as it is the corrected one. */
export async function readTyped(text: string, validator: Validator): Promise<Attempt<unknown>> {
  const candidates = valuesIn(text, validator)
    .slice(-MAX_CANDIDATES)
    .flatMap(({ value, json }) =>
      [...new Set([unwrapToolCall(value), value])].map((each) => ({ value: each, json })),
    )
    .filter(({ value }) => !echoes(value, validator));

  let closest: Attempt<unknown> | undefined;
  for (const { value, json } of candidates.reverse()) {
    const conformed = await conform(value, validator);
    if (!conformed.failure)
      return hasLostBackslash(json) ? { output: text, failure: LOST_BACKSLASH } : conformed;
    closest ??= conformed;
  }
  const failure = isNestedTooDeep(parseJson(unfence(text.trim())))
    ? `The output ${TOO_DEEP}. Give a flatter JSON value.`
    : "The output is not the JSON that was asked for. Give one whole JSON value that matches the schema.";
  return closest ?? { output: text, failure };
}

/** Holds an actor's outputs to a schema. Text that does not match as it is, is read as JSON. */
export function conforming<Task>(
  actor: Actor<Task, unknown>,
  validator: Validator,
): Actor<Task, unknown> {
  return async (input, context) => {
    const act = toAct(await actor(input, context));
    if ("gaveUp" in act || act.attempt.failure !== undefined) return act;
    const { output: made, ...details } = act.attempt;
    const direct = await conform(made, validator);
    const { output, ...rest } =
      direct.failure && typeof made === "string" ? await readTyped(made, validator) : direct;
    return attempt(output, { ...details, ...rest });
  };
}
