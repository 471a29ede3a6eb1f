import { isRecord } from "../../core/codec.js";
import type { JsonSchema, Reply } from "../../core/model.js";
import { toJson } from "../../core/text.js";
import { defectOf, type Reading } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";

const MAX_QUERIES = 3;
const PLACEHOLDER = /^(string|\.{3}|…|<[^<>]*>)$/i;
const NOTHING = /^(none|nothing( important)?( is missing)?|n\/?a|null|-)?\.?$/i;

export interface ResearchReply {
  answer: string;
  missing: string;
  superfluous: string;
  searchQueries: string[];
  isComplete: boolean;
}

const TEXT = { type: "string" };

export const REPLY_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    answer: TEXT,
    reflection: {
      type: "object",
      properties: { missing: TEXT, superfluous: TEXT },
      required: ["missing", "superfluous"],
    },
    search_queries: { type: "array", items: TEXT, maxItems: MAX_QUERIES },
    is_complete: { type: "boolean" },
  },
  required: ["answer", "reflection", "search_queries", "is_complete"],
};

function textsOf(value: unknown): string[] {
  const texts = [value].flat().flatMap((item) => (typeof item === "string" ? item.trim() : []));
  return [...new Set(texts.filter((text) => !NOTHING.test(text) && !PLACEHOLDER.test(text)))];
}

export function readResearchReply(reply: Reply): Reading<ResearchReply> {
  const defect = defectOf(reply);
  if (defect) return { unreadable: defect };
  const fields = findJson(reply.text)
    .map(unwrapToolCall)
    .filter(isRecord)
    .findLast(
      ({ answer }) =>
        typeof answer === "string" && answer.trim() && !PLACEHOLDER.test(answer.trim()),
    );
  if (!fields) return { unreadable: 'it held no JSON object with your "answer" as text' };
  const reflection = isRecord(fields.reflection)
    ? fields.reflection
    : { missing: fields.reflection ?? fields.missing };
  return {
    value: {
      answer: fields.answer as string,
      missing: textsOf(reflection.missing).join("\n"),
      superfluous: textsOf(reflection.superfluous).join("\n"),
      searchQueries: textsOf(fields.search_queries).slice(0, MAX_QUERIES),
      // Anything but true or yes counts as incomplete.
      isComplete: /^"?(true|yes)"?$/i.test(toJson(fields.is_complete ?? false)),
    },
  };
}
