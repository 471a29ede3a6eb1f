import { isNestedTooDeep, isRecord, parseJson } from "../core/codec.js";
import type { Actor } from "../core/roles.js";
import { toJson } from "../core/text.js";
import { type Attempt, attempt, toAct } from "../core/trial.js";
import { describeMismatch, type Validator } from "../critics/schema.js";
import { hasLostBackslash } from "../prompts/backslashes.js";
import { soleBlock } from "../prompts/fences.js";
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

/** The values in a reply, each with the JSON text that it was read from. */
function valuesIn(text: string, type: unknown): { value: unknown; json: string }[] {
  const whole = unfence(text.trim());
  const value = parseJson(whole);
  if (value !== undefined) return isNestedTooDeep(value) ? [] : [{ value, json: whole }];
  if (type === "string") return [{ value: text, json: "" }];
  const found = withoutFootnotes(locateJson(text, type !== "object"), text).slice(-MAX_CANDIDATES);
  if (found.length > 0)
    return found.map(({ value, start, end }) => ({ value, json: text.slice(start, end) }));
  // Only its fence sets a number or a boolean apart from the prose around it.
  const json = soleBlock(text)?.content ?? "";
  const fenced = parseJson(json);
  return fenced === undefined || isNestedTooDeep(fenced) ? [] : [{ value: fenced, json }];
}

/** Reads JSON from text. Of several values, the last that matches wins, as it is the corrected one. */
export async function readTyped(text: string, validator: Validator): Promise<Attempt<unknown>> {
  const candidates = valuesIn(text, validator.json?.type)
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
  const failure =
    "The output is not the JSON that was asked for. Give one whole JSON value that matches the schema.";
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
