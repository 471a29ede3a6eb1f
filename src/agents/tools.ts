import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "../core/codec.js";
import { messageOf, type ReflexionError, usageError } from "../core/errors.js";
import type { JsonSchema, ToolSpec } from "../core/model.js";
import type { Awaitable, Context } from "../core/roles.js";
import { checked, FLAG } from "../core/rules.js";
import { type Schema, type Validator, validatorFor } from "../critics/schema.js";

const NO_INPUT: JsonSchema = { type: "object", properties: {} };

export interface ToolControls {
  toolCallId: string;
  /** The same whenever this call is tried again, in any trial or resume. No other run has it. */
  idempotencyKey: string;
  /** Fires when the call times out or the run stops. */
  abortSignal: AbortSignal;
}

/** Something that an agent may call. AI SDK tools can be used unchanged. */
export interface Tool {
  description?: string;
  /** Of an object: a Standard Schema, a JSON Schema or an AI SDK schema. Unset, it takes nothing. */
  inputSchema?: unknown;
  /** It changes nothing, so every trial may call it afresh, and so may `learn` and `bench`. */
  readOnly?: boolean;
  /** The run waits for a person before the call is made. It needs a `store`. */
  needsApproval?: boolean | ((input: never, controls: never) => unknown);
  /** Gives text, or data that JSON can hold. */
  execute?(input: never, controls: never): unknown;
}

/** By name. */
export type Tools = Record<string, Tool>;

/** Types a tool's input by its schema. */
export function tool<Input = Record<string, unknown>>(definition: {
  description: string;
  inputSchema?: StandardSchemaV1<unknown, Input> | JsonSchema;
  readOnly?: boolean;
  needsApproval?: boolean | ((input: NoInfer<Input>) => Awaitable<boolean>);
  execute(input: NoInfer<Input>, controls: ToolControls): unknown;
}): Tool {
  return definition;
}

export interface ReadyTool extends ToolSpec {
  readOnly: boolean;
  validate: Validator["validate"];
  needsApproval?(input: unknown, toolCallId: string): Promise<boolean>;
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
    checked(each.readOnly ?? false, FLAG, `\`readOnly\` of the tool ${name}`);
  }
}

/** Refuses a run that could not wait for the approval that a tool needs. */
export function requireStore(tools: Tools, { isStored }: Context): void {
  const name = Object.keys(tools).find((each) => tools[each]?.needsApproval);
  if (name && !isStored) {
    throw usageError(
      `The tool ${name} needs approval, and a run that waits needs somewhere to be kept. Pass a \`store\`.`,
    );
  }
}

export function writeRefused(name: string): ReflexionError {
  return usageError(
    `The tool ${name} may write, and this run may change nothing. If it only reads, mark it \`readOnly\`. Otherwise, allow writes with --allow-writes (library: allowWrites).`,
  );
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
      const { needsApproval: rule } = each;
      const needsApproval: ReadyTool["needsApproval"] = async (input, toolCallId) =>
        typeof rule !== "function" ||
        Boolean(await rule(input as never, { toolCallId, messages: [] } as never));
      return {
        name,
        description: each.description ?? "",
        inputSchema,
        readOnly: each.readOnly === true,
        validate,
        ...(rule && { needsApproval }),
        execute: (input, controls) =>
          each.execute?.(input as never, { ...controls, messages: [] } as never),
      };
    }),
  );
}
