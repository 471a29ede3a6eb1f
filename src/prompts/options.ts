// A choice as it travels: a schema that is an enum of strings, and a reply that names one of them.
import { isRecord, parseJson } from "../core/codec.js";
import type { JsonSchema } from "../core/model.js";
import { unfence } from "./json.js";

export function choiceSchema(options: readonly string[]): JsonSchema {
  return { type: "string", enum: options };
}

/** Undefined unless the schema asks for a choice. */
export function optionsOf(schema: JsonSchema | undefined): string[] | undefined {
  const options = schema?.enum;
  const isChoice =
    Array.isArray(options) && options.length > 0 && options.every((o) => typeof o === "string");
  return isChoice ? options : undefined;
}

/** What a reply says, without the JSON around it: a string's quotes, or an object of one field. */
export function unwrapped(reply: string): string {
  const text = unfence(reply.trim());
  const json = parseJson(text);
  const [value, ...others] = isRecord(json) ? Object.values(json) : [json];
  return typeof value === "string" && others.length === 0 ? value : text;
}

const plain = (text: string): string =>
  text.toLowerCase().replace(/^[\s"'`*]+|(?<![\s"'`*.])[\s"'`*.]+$/g, "");

/** The option that a reply names. Its case, quotes and a full stop matter only between two options. */
export function readOption(reply: string, options: readonly string[]): string | undefined {
  const said = unwrapped(reply);
  const exact = [said, reply.trim()].find((text) => options.includes(text));
  if (exact !== undefined) return exact;
  const wanted = plain(said);
  const like = options.filter((option) => plain(option) === wanted);
  return like.length === 1 && wanted ? like[0] : undefined;
}
