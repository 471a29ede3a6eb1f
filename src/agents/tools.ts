import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import type { JsonSchema, ToolCall, ToolSpec } from "../core/model.js";
import type { Context } from "../core/roles.js";
import { followSignal, MAX_TIMER_MS } from "../core/signals.js";
import { clip, toJson } from "../core/text.js";
import { listIssues } from "../core/verdict.js";
import { type Schema, type Validator, validatorFor } from "../critics/schema.js";
import { hasLostBackslash } from "../prompts/backslashes.js";
import type { AgentStep } from "../roles/trajectory.js";
import { redact } from "../system/secrets.js";

const DEFAULT_TIMEOUT_SECONDS = 120;
const NO_INPUT: JsonSchema = { type: "object", properties: {} };

export interface ToolControls {
  toolCallId: string;
  /** Fires when the call times out or the run stops. */
  abortSignal: AbortSignal;
}

/** Something that an agent may call. AI SDK tools can be used unchanged. */
export interface Tool {
  description?: string;
  /** Of an object: a Standard Schema, a JSON Schema or an AI SDK schema. Unset, it takes nothing. */
  inputSchema?: unknown;
  /** Gives text, or data that JSON can hold. */
  execute?(input: never, controls: never): unknown;
}

/** By name. */
export type Tools = Record<string, Tool>;

/** Types a tool's input by its schema. */
export function tool<Input = Record<string, unknown>>(definition: {
  description: string;
  inputSchema?: StandardSchemaV1<unknown, Input> | JsonSchema;
  execute(input: NoInfer<Input>, controls: ToolControls): unknown;
}): Tool {
  return definition;
}

export interface ReadyTool extends ToolSpec {
  validate: Validator["validate"];
  execute(input: unknown, controls: ToolControls): unknown;
}

export function checkTools(tools: Tools): void {
  for (const [name, each] of Object.entries(tools)) {
    if (!/^[\w-]{1,64}$/.test(name)) {
      throw usageError(`"${name}" cannot name a tool. Use 1 to 64 letters, digits, _ and -.`);
    }
    if (typeof each?.execute !== "function") {
      throw usageError(`The tool ${name} has no \`execute\` function. Give it one.`);
    }
    if ("needsApproval" in each && each.needsApproval) {
      throw usageError(
        `The tool ${name} needs approval, which nobody would be asked for. Ask within its \`execute\`.`,
      );
    }
  }
}

interface AiSdkSchema {
  jsonSchema: JsonSchema | PromiseLike<JsonSchema>;
  validate?(value: unknown): PromiseLike<{ success: boolean; value?: unknown; error?: unknown }>;
}

async function inputValidator(given: unknown = NO_INPUT): Promise<Validator> {
  const schema = typeof given === "function" && !("~standard" in given) ? given() : given;
  if (!isRecord(schema) || !("jsonSchema" in schema) || "~standard" in schema)
    return validatorFor(schema as Schema);
  const { jsonSchema, validate } = schema as unknown as AiSdkSchema;
  const json = await jsonSchema;
  // If we cannot compile the schema, skip validation: an MCP server checks its own input.
  if (!validate)
    return validatorFor(json).catch(() => ({ json, validate: async (value) => ({ value }) }));
  return {
    json,
    async validate(input) {
      const { success, value, error } = await validate(input);
      return success ? { value } : { issues: [{ problem: messageOf(error) }] };
    },
  };
}

export function prepareTools(tools: Tools): Promise<ReadyTool[]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, each]): Promise<ReadyTool> => {
      const { json, validate } = await inputValidator(each.inputSchema);
      const { $schema: _, ...inputSchema } = json ?? {};
      if (inputSchema.type !== "object") {
        throw usageError(
          `The input of the tool ${name} must be an object, in a schema that can be given as JSON Schema.`,
        );
      }
      return {
        name,
        description: each.description ?? "",
        inputSchema,
        validate,
        execute: (input, controls) =>
          each.execute?.(input as never, { ...controls, messages: [] } as never),
      };
    }),
  );
}

/** Of a tool that streams, the last value. */
async function outcomeOf(returned: unknown): Promise<string> {
  let value = await returned;
  if (isRecord(value) && Symbol.asyncIterator in value) {
    for await (const part of value as AsyncIterable<unknown>) value = part;
  }
  const text = typeof value === "string" ? value : value === undefined ? "" : toJson(value);
  return text.trim() ? text : "The tool returned nothing.";
}

async function withToolTimeout(
  work: (signal: AbortSignal) => Promise<string>,
  context: Context,
): Promise<string> {
  const seconds = context.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const controller = new AbortController();
  const { signal } = controller;
  const late = (): void =>
    controller.abort(
      new Error(`It timed out after ${seconds} s, and may or may not have taken effect.`),
    );
  const timer = setTimeout(late, Math.min(seconds * 1000, MAX_TIMER_MS));
  const unfollow = followSignal(context.signal, () => controller.abort(context.signal.reason));
  try {
    return await new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      work(signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    unfollow();
  }
}

/** A failure is returned as the observation. It throws only when the run is being stopped. */
export async function callTool(
  tools: readonly ReadyTool[],
  { id, name, input }: ToolCall,
  maxChars: number,
  context: Context,
): Promise<AgentStep> {
  const step = (text: string): AgentStep => {
    const note = `\n(Shortened from ${text.length} characters. Ask for less to see the rest.)`;
    const observation = clip(redact(text), maxChars) + (text.length > maxChars ? note : "");
    return { action: name, input, observation };
  };
  const failed = (text: string): AgentStep => ({ ...step(text), error: true });
  const called = tools.find((each) => each.name === name);
  const names = tools.map((each) => each.name).join(", ");
  if (!called) return failed(`There is no tool "${name}". The tools are: ${names}.`);
  if (!isRecord(input))
    return failed(
      `The input of ${name} must be one JSON object${typeof input === "string" && hasLostBackslash(input) ? ", with each backslash written twice" : ""}: ${toJson(called.inputSchema)}`,
    );
  try {
    // A copy, as a tool that changed its input would change the journaled conversation.
    const validation = await called.validate(structuredClone(input));
    if ("issues" in validation)
      return failed(`The input of ${name} is wrong:\n${listIssues(validation.issues)}`);
    const execute = async (abortSignal: AbortSignal): Promise<string> =>
      outcomeOf(called.execute(validation.value, { toolCallId: id, abortSignal }));
    return step(await withToolTimeout(execute, context));
  } catch (error) {
    context.signal.throwIfAborted();
    return failed(`${name} failed: ${messageOf(error)}`);
  }
}
