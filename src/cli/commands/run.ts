import { react } from "../../agents/react.js";
import type { Tools } from "../../agents/tools.js";
import { isRecord } from "../../core/codec.js";
import { messageOf, usageError } from "../../core/errors.js";
import type { JsonSchema } from "../../core/model.js";
import type { Critic } from "../../core/roles.js";
import { allOf } from "../../critics/combinators.js";
import { command } from "../../critics/command.js";
import { human } from "../../critics/human.js";
import { rubric } from "../../critics/rubric.js";
import { validatorFor } from "../../critics/schema.js";
import type { RunOptions } from "../../solve/options.js";
import type { RunStream } from "../../solve/run-stream.js";
import { stream } from "../../solve.js";
import { readJson } from "../../system/files.js";
import type { Call } from "../config.js";
import type { Flags } from "../flags.js";
import { readTaskInputs, type TaskInputs } from "../inputs.js";
import { type Job, needsModel, startJob } from "../job.js";

export interface Inputs extends TaskInputs {
  schema?: JsonSchema;
}

/** The critics that the flags name, as one; undefined if they name none. */
export function criticOf(flags: Flags, criteria?: string): Critic<unknown, unknown> | undefined {
  const critics: Critic<unknown, unknown>[] = (flags.check ?? []).map((line) => command(line));
  if (criteria) critics.push(rubric(criteria));
  if (flags.human) critics.push(human());
  return critics.length > 1 ? allOf(...critics) : critics[0];
}

/** Keeps the MCP servers up for as long as the run lasts. Their config may hold keys, so a run stores only its path. */
export async function withTools(
  { mcpConfig }: Flags,
  { signal }: RunOptions,
  start: (tools?: Tools) => RunStream<unknown>,
): Promise<RunStream<unknown>> {
  if (!mcpConfig) return start();
  const { connectMcp } = await import("../../agents/mcp.js");
  const { tools, close } = await connectMcp(mcpConfig, { signal });
  try {
    const run = start(tools);
    run.result.then(close, close);
    return run;
  } catch (error) {
    await close();
    throw error;
  }
}

export const job: Job<Inputs> = {
  command: "run",
  start({ task, rubric: criteria, ...inputs }, flags, options) {
    const { stepByStep, protocol, maxSteps } = flags;
    const { instructions, schema } = inputs;
    return withTools(flags, options, (tools) =>
      stream<string, unknown>(task, {
        ...options,
        ...inputs,
        actor: tools && react({ tools, protocol, maxSteps, instructions, schema }),
        critic: criticOf(flags, criteria),
        stepByStep,
      }),
    );
  },
};

export async function run({ args: [task = ""], flags }: Call): Promise<number> {
  const judgedByCode = Boolean(flags.check?.length || flags.schema || flags.human);
  return startJob(job, await readInputs(task, flags), flags, needsModel(flags, judgedByCode));
}

export async function readInputs(task: string, flags: Flags): Promise<Inputs> {
  if (
    flags.human &&
    [task, flags.rubric, flags.draft, flags.instructions, flags.context].flat().includes("-")
  ) {
    throw usageError(
      "--human reads your answers from standard input. Give the other input as a file.",
    );
  }
  const inputs: Inputs = await readTaskInputs(task, flags);
  if (flags.schema) inputs.schema = await readSchema(flags.schema);
  return inputs;
}

async function readSchema(path: string): Promise<JsonSchema> {
  const schema = await readJson(path);
  if (!isRecord(schema))
    throw usageError(`${path} must hold a JSON Schema, such as { "type": "object" }.`);
  await validatorFor(schema).catch((error: unknown) => {
    throw usageError(`${path}: ${messageOf(error)}`);
  });
  return schema;
}
