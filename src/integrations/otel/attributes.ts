// Models, calls and usage as the attributes of OpenTelemetry's GenAI conventions.
import type { Attributes } from "@opentelemetry/api";
import type { Usage } from "../../core/budget.js";
import type { EventOf } from "../../core/events.js";
import type { Attachment, Message } from "../../core/model.js";
import { toJson } from "../../core/text.js";

const FINISHES = { stop: "stop", length: "length", refusal: "content_filter" };

/** Where the conventions' name is not ours, or the AI SDK's. */
const PROVIDER_NAMES = new Map([
  ["google", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["bedrock", "aws.bedrock"],
  ["azure", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"],
]);

/** A collector refuses a large batch whole, and a file is in every call of its run. */
const MAX_BLOB_BYTES = 32_000;

export function modelAttributes(id: string | undefined): Attributes {
  const [provider, ...name] = id?.split(":") ?? [];
  return {
    "gen_ai.provider.name": PROVIDER_NAMES.get(provider ?? "") ?? provider,
    "gen_ai.request.model": name.join(":") || provider,
  };
}

export function usageAttributes(usage: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cachedInputTokens,
  };
}

function attachmentPart({ name, mediaType, data }: Attachment): object {
  const modality = mediaType.startsWith("image/") ? "image" : "document";
  const about = { modality, mime_type: mediaType, name };
  if (typeof data === "string") return { type: "uri", ...about, uri: data };
  const content = data.length > MAX_BLOB_BYTES ? "" : Buffer.from(data).toString("base64");
  return { type: "blob", ...about, bytes: data.length, content };
}

function partsOf(message: Omit<Message, "role">): object[] {
  const { content, attachments = [], toolCalls = [], resultOf } = message;
  if (resultOf) return [{ type: "tool_call_response", id: resultOf.id, response: content }];
  return [
    ...(content ? [{ type: "text", content }] : []),
    ...attachments.map(attachmentPart),
    ...toolCalls.map(({ id, name, input }) => ({ type: "tool_call", id, name, arguments: input })),
  ];
}

function contentAttributes({ request, reply }: EventOf<"model-call">, finish: string): Attributes {
  const tools = request.tools?.map(({ name, description, inputSchema: parameters }) => ({
    type: "function",
    name,
    description,
    parameters,
  }));
  const parts = [
    ...(reply.reasoning ? [{ type: "reasoning", content: reply.reasoning }] : []),
    ...partsOf({ content: reply.text, toolCalls: reply.toolCalls }),
  ];
  return {
    "gen_ai.tool.definitions": tools && toJson(tools),
    "gen_ai.input.messages": toJson(
      request.messages.map((message) => ({ role: message.role, parts: partsOf(message) })),
    ),
    "gen_ai.output.messages": toJson([{ role: "assistant", parts, finish_reason: finish }]),
  };
}

export function callAttributes(call: EventOf<"model-call">, captureContent: boolean): Attributes {
  const { model, role, request, reply, usage } = call;
  const finish = reply.toolCalls && reply.finish === "stop" ? "tool_call" : FINISHES[reply.finish];
  return {
    "gen_ai.operation.name": "chat",
    ...modelAttributes(model),
    "gen_ai.request.temperature": request.temperature,
    "gen_ai.request.max_tokens": request.maxOutputTokens,
    "gen_ai.request.seed": request.seed,
    "gen_ai.output.type": request.schema ? "json" : "text",
    "gen_ai.response.finish_reasons": [finish],
    ...usageAttributes(usage),
    "gen_ai.usage.cache_creation.input_tokens": reply.cacheWriteTokens,
    "reflexion.role": role,
    ...(captureContent && contentAttributes(call, finish)),
  };
}
