// A step that names its tool. The model writes only the input, and the tool's result is the step's.
import { callTool } from "../../agents/call-tool.js";
import { REACT_OPTIONS } from "../../agents/options.js";
import { prepareTools, type ReadyTool, type Tools } from "../../agents/tools.js";
import { earlierWrites, stateAfter, writesSection } from "../../agents/writes.js";
import { isRecord } from "../../core/codec.js";
import { hash } from "../../core/hash.js";
import type { JsonSchema } from "../../core/model.js";
import type { Actor, Context } from "../../core/roles.js";
import { toJson } from "../../core/text.js";
import { attempt } from "../../core/trial.js";
import { ask, defectOf } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { briefSections, type Prompt } from "../../prompts/prompt.js";
import { type AgentStep, describeAction } from "../../prompts/trajectory.js";

const MAX_CALLS = 20;

function schemaFor({ inputSchema }: ReadyTool, least: number): JsonSchema {
  // A reference starts from the top of the whole schema.
  const { $defs, definitions, ...items } = inputSchema;
  const calls = { type: "array", items, minItems: least, maxItems: MAX_CALLS };
  return {
    type: "object",
    properties: { calls },
    required: ["calls"],
    ...($defs !== undefined && { $defs }),
    ...(definitions !== undefined && { definitions }),
  };
}

async function inputsFor(
  tool: ReadyTool,
  brief: Prompt,
  system: string | undefined,
  mayBeNeedless: boolean,
  context: Context,
): Promise<unknown[]> {
  const { name, description, inputSchema } = tool;
  if (!mayBeNeedless && Object.keys(inputSchema.properties ?? {}).length === 0) return [{}];
  return ask<unknown[]>(context, {
    name: "input",
    system,
    schema: schemaFor(tool, Number(!mayBeNeedless)),
    prompt: [
      ...brief,
      { label: "Tool", text: `${name}: ${description}\nIts input: ${toJson(inputSchema)}` },
      `Reply in JSON with "calls": the input of each call of this tool that the task needs, mostly one${mayBeNeedless ? ", or none if the results so far rule it out" : ""}.`,
    ],
    read(reply) {
      const defect = defectOf(reply);
      const value = findJson(reply.text).map(unwrapToolCall).find(isRecord);
      if (defect || !value) return { unreadable: defect ?? "it had no JSON object" };
      const inputs = Array.isArray(value.calls) ? value.calls : [value];
      // A write may be meant twice.
      return {
        value: tool.readOnly
          ? [...new Map(inputs.map((each) => [hash(each), each])).values()]
          : inputs,
      };
    },
  });
}

/** After other steps, a write may prove needless, and is then not made. */
export function toolStep(tools: Tools, name: string, isFirst: boolean): Actor<unknown, string> {
  return async (input, context) => {
    const [tool] = (await prepareTools({ [name]: tools[name] ?? {} })) as [ReadyTool];
    const { effects } = context;
    const brief = [
      ...briefSections(input),
      ...writesSection(earlierWrites(effects, { [name]: tools[name] ?? {} })),
      { label: "What went wrong the last time", text: input.feedback, elastic: true },
    ];
    const inputs = await inputsFor(
      tool,
      brief,
      input.instructions,
      !isFirst && !tool.readOnly,
      context,
    );
    const steps: AgentStep[] = [];
    const caller = {
      tools: [tool],
      effects,
      steps,
      maxChars: REACT_OPTIONS.maxObservationChars.default,
    };
    for (const [at, each] of inputs.entries()) {
      const id = `call-${at + 1}`;
      const perform = (inner: Context): Promise<AgentStep> =>
        callTool({ id, name, input: each }, caller, inner);
      steps.push(await context.effect(id, [name, each], perform, "action"));
    }
    const told = (step: AgentStep): string => `${describeAction(step)} gave: ${step.observation}`;
    const failure = steps
      .filter(({ error }) => error)
      .map(told)
      .join("\n");
    return attempt(steps.map(told).join("\n") || `${name} was not called.`, {
      trace: steps,
      state: stateAfter(steps),
      ...(failure && { failure }),
    });
  };
}
