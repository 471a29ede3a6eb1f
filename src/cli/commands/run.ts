import { isRecord } from "../../core/codec.js";
import { messageOf, usageError } from "../../core/errors.js";
import type { JsonSchema } from "../../core/model.js";
import type { Critic } from "../../core/roles.js";
import { allOf } from "../../critics/combinators.js";
import { command } from "../../critics/command.js";
import { human } from "../../critics/human.js";
import { rubric } from "../../critics/rubric.js";
import { validatorFor } from "../../critics/schema.js";
import { stream } from "../../solve.js";
import { readJson } from "../../system/files.js";
import type { Call } from "../config.js";
import { readTaskInputs, type TaskInputs } from "../inputs.js";
import { type Job, needsModel, startJob } from "../job.js";

interface Inputs extends TaskInputs {
  schema?: JsonSchema;
}

export const job: Job<Inputs> = {
  command: "run",
  start({ task, rubric: criteria, ...inputs }, flags, options) {
    const critics: Critic<string, unknown>[] = (flags.check ?? []).map((line) => command(line));
    if (criteria) critics.push(rubric(criteria));
    if (flags.human) critics.push(human());
    const critic = critics.length > 1 ? allOf(...critics) : critics[0];
    return stream<string, unknown>(task, {
      ...options,
      ...inputs,
      critic,
      stepByStep: flags.stepByStep,
    });
  },
};

export async function run({ args: [task = ""], flags }: Call): Promise<number> {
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
  const judgedByCode = Boolean(flags.check?.length || flags.schema || flags.human);
  return startJob(job, inputs, flags, needsModel(flags, judgedByCode));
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
