// A response of the AI SDK's provider specification, versions 2 to 4, as our reply.
import type { Reply, TokenCounts } from "../core/model.js";
import type { Block, Echo } from "./ai-sdk-prompt.js";
import { brokenReply, ProviderError } from "./failure.js";
import type { Try } from "./retry.js";
import { callsOf } from "./tool-calls.js";

/** A plain number in version 2 of the specification, a breakdown from version 3. */
type Count = number | { total?: number; cacheRead?: number; cacheWrite?: number } | undefined;

export type Warning = Partial<
  Record<"type" | "feature" | "setting" | "details" | "message", string>
>;

/** A part of a prompt, a response or a stream, with the fields that we read. */
export interface Part {
  type: string;
  id?: string;
  delta?: string;
  text?: string;
  error?: unknown;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  output?: unknown;
  providerExecuted?: boolean;
  providerMetadata?: unknown;
  warnings?: Warning[];
  rawValue?: { choices?: { finish_reason?: string | null }[] };
  finishReason?: string | { unified: string; raw?: string };
  usage?: { inputTokens?: Count; outputTokens?: Count; cachedInputTokens?: number };
}

const FINISHES: Record<string, Reply["finish"]> = {
  stop: "stop",
  "tool-calls": "stop",
  length: "length",
  "content-filter": "refusal",
};

const CLEAN =
  /^(stop(_sequence)?|end_turn|eos(_token)?|completed?|requires_action|function_call|tool[-_](calls?|use))$/i;
/** `pause_turn` is not final, though its package calls it a stop. */
const CUT_SHORT = /^(max_tokens|model_length|pause_turn)$/i;

/** Undefined unless the ending is a known one. Some packages say `tool-calls` for any ending after a call. */
export function knownFinish(unified: string, raw?: string): Reply["finish"] | undefined {
  if (!raw) return FINISHES[unified];
  if (CUT_SHORT.test(raw)) return "length";
  if (!["other", "unknown", "tool-calls"].includes(unified)) return FINISHES[unified];
  return CLEAN.test(raw) ? "stop" : undefined;
}

function countsOf({ usage = {} }: Pick<Part, "usage">): TokenCounts {
  const [input, output] = [usage.inputTokens, usage.outputTokens].map((count) =>
    typeof count === "object" ? count : { total: count },
  );
  return {
    inputTokens: input?.total,
    outputTokens: output?.total,
    cachedInputTokens: (input?.cacheRead ?? usage.cachedInputTokens) || undefined,
    cacheWriteTokens: input?.cacheWrite || undefined,
  };
}

export interface Reading {
  id: string;
  /** An ending counts only if the provider itself named it. */
  needsRawEnding?: boolean;
  onWarning(warning: Warning): void;
}

export async function readReply(
  parts: AsyncIterable<Part> | Part[],
  attempt: Try,
  { id, needsRawEnding, onWarning }: Reading,
): Promise<Reply> {
  const blocks: Block[] = [];
  const open = new Map<string, Block>();
  const toolCalls: NonNullable<Reply["toolCalls"]> = [];
  let failed: Part | undefined;
  let end: Part | undefined;
  let rawEnding: string | undefined;
  for await (const part of parts) {
    attempt.alive();
    const { type, providerMetadata } = part;
    const [kind, stage = "start"] = type.split("-");
    if ((kind === "text" || kind === "reasoning") && stage !== "file") {
      const key = `${kind} ${part.id}`;
      let block = stage === "start" ? undefined : open.get(key);
      if (!block) {
        block = { type: kind, text: "" };
        blocks.push(block);
        open.set(key, block);
      }
      const added = part.delta ?? part.text ?? "";
      block.text += added;
      block.providerOptions = providerMetadata ?? block.providerOptions;
      (kind === "text" ? attempt.onText : attempt.onThinking)(added);
    } else if (type === "tool-call" && !part.providerExecuted) {
      const raw = { id: part.toolCallId, name: part.toolName, input: part.input };
      toolCalls.push(...(callsOf([raw]).toolCalls ?? []));
      blocks.push({ type, toolCallId: toolCalls.at(-1)?.id, providerOptions: providerMetadata });
    } else if (type === "finish") {
      end = part;
      const counts = countsOf(part);
      if (counts.inputTokens || counts.outputTokens) attempt.onUsage(counts);
    }
    // The counts may follow an error, so the stream is read on.
    if (type === "error") failed ??= part;
    rawEnding = part.rawValue?.choices?.[0]?.finish_reason ?? rawEnding;
    for (const warning of part.warnings ?? []) onWarning(warning);
  }
  if (failed) throw failed.error;

  const reason = end?.finishReason ?? "";
  const { unified, raw = rawEnding } = typeof reason === "object" ? reason : { unified: reason };
  const finish = knownFinish(unified, raw);
  if (!end || (!raw && (!finish || needsRawEnding))) throw brokenReply({ id });
  if (!finish) {
    const message = `${id} ended its reply with "${raw}", which is no clean ending.`;
    throw new ProviderError(message, { retryable: true, billed: true });
  }
  const joined = (kind: string): string =>
    blocks.map(({ type, text }) => (type === kind ? text : "")).join("");
  return {
    text: joined("text"),
    reasoning: joined("reasoning") || undefined,
    ...(toolCalls.length > 0 && { toolCalls, echo: { blocks } satisfies Echo }),
    finish,
    ...countsOf(end),
  };
}
