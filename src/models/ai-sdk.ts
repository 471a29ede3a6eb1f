import { isRecord } from "../core/codec.js";
import { messageOf } from "../core/errors.js";
import type { AiSdkModel, Model, ModelRequest, Reply } from "../core/model.js";
import { adapter } from "./adapt.js";
import { brokenReply, failureOf, ProviderError } from "./failure.js";
import { retrier, type Try } from "./retry.js";

/** A plain number in version 2 of the specification, a breakdown from version 3. */
type Count = number | { total?: number } | undefined;

interface Part {
  type: string;
  delta?: string;
  text?: string;
  error?: unknown;
  finishReason?: string | { unified: string; raw?: string };
  usage?: { inputTokens?: Count; outputTokens?: Count };
}

const FINISHES: Record<string, Reply["finish"]> = {
  stop: "stop",
  "tool-calls": "stop",
  length: "length",
  "content-filter": "refusal",
};

/** Any AI SDK model, called through the provider specification: the `ai` package is not needed. */
export function fromAiSdk(model: AiSdkModel): Model {
  const id = `${model.provider.replace(/\..*/, "")}:${model.modelId}`;
  const retry = retrier(id);
  const adapt = adapter(id, {
    temperature: {},
    seed: {},
    responseFormat: { named: /response_format|output_config|schema/i },
  });
  return {
    id,
    generate: (request, controls) =>
      adapt(callOptions(request), controls, (options) =>
        retry(controls, (attempt) =>
          complete(id, model, options, attempt).catch((error: unknown) => {
            throw translate(id, error);
          }),
        ),
      ),
  };
}

function callOptions({ messages, schema, ...sampling }: ModelRequest): Record<string, unknown> {
  return {
    ...sampling,
    prompt: messages.map(({ role, content }) => ({
      role,
      content: role === "system" ? content : [{ type: "text", text: content }],
    })),
    responseFormat: schema?.type === "object" ? { type: "json", schema } : undefined,
  };
}

/** Streams if it can: some models, test doubles above all, implement only `doGenerate`. */
async function partsOf(model: AiSdkModel, options: never): Promise<AsyncIterable<Part> | Part[]> {
  try {
    return ((await model.doStream(options)) as { stream: AsyncIterable<Part> }).stream;
  } catch (error) {
    const unable =
      typeof model.doStream !== "function" || /not implemented/i.test(messageOf(error));
    if (!unable) throw error;
  }
  const whole = (await model.doGenerate(options)) as Part & { content: Part[] };
  return [...whole.content, { ...whole, type: "finish" }];
}

async function complete(
  id: string,
  model: AiSdkModel,
  options: Record<string, unknown>,
  attempt: Try,
): Promise<Reply> {
  let text = "";
  let reasoning = "";
  let end: Part | undefined;
  const parts = await partsOf(model, { ...options, abortSignal: attempt.signal } as never);
  for await (const part of parts) {
    attempt.alive();
    const added = part.delta ?? part.text ?? "";
    if (part.type === "error") throw part.error;
    if (part.type === "finish") end = part;
    if (part.type.startsWith("reasoning")) reasoning += added;
    if (part.type.startsWith("text")) {
      text += added;
      attempt.onText(added);
    }
  }
  const reason = end?.finishReason;
  const { unified, raw } = typeof reason === "object" ? reason : { unified: reason ?? "" };
  // `other` with the provider's own word is an ending; without one, the stream just stopped.
  const finish = FINISHES[unified] ?? (unified === "other" && raw ? "stop" : undefined);
  if (!finish) throw brokenReply({ id });
  const total = (count: Count): number | undefined =>
    typeof count === "object" ? count.total : count;
  return {
    text,
    reasoning: reasoning || undefined,
    finish,
    inputTokens: total(end?.usage?.inputTokens),
    outputTokens: total(end?.usage?.outputTokens),
  };
}

export function translate(id: string, error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  if (!(error instanceof Error)) return failureOf({ id }, 200, error);
  const { statusCode, data, responseHeaders, isRetryable } = error as Error & {
    statusCode?: number;
    data?: unknown;
    responseHeaders?: Record<string, string>;
    isRetryable?: boolean;
  };
  if (statusCode && statusCode >= 400) {
    return failureOf({ id }, statusCode, isRecord(data) ? data : error.message, responseHeaders);
  }
  const retryable = isRetryable || statusCode === 200 || error.message === "terminated";
  return new ProviderError(`${id} failed: ${error.message}`, { retryable });
}
