// A step that names its tool. The model writes only the input, and the tool's result is the step's.
import { callTool } from "../../agents/call-tool.js";
import { REACT_OPTIONS } from "../../agents/options.js";
import { soleField } from "../../agents/text-protocol.js";
import { prepareTools, type ReadyTool, type Tools } from "../../agents/tools.js";
import { earlierWrites, stateAfter, writesSection } from "../../agents/writes.js";
import { isRecord } from "../../core/codec.js";
import { hash } from "../../core/hash.js";
import type { JsonSchema, ToolSpec } from "../../core/model.js";
import type { Actor, ActorInput, Context } from "../../core/roles.js";
import { asText, toJson } from "../../core/text.js";
import { attempt } from "../../core/trial.js";
import { ask, defectOf } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { documentSections, type Section, shownTurns } from "../../prompts/prompt.js";
import { type AgentStep, describeAction } from "../../prompts/trajectory.js";
import { choose } from "../../roles/choose.js";

const MAX_CALLS = 20;
const MAX_VALUES = 30;
const ANOTHER = "none of these";

const INSTRUCTIONS =
  'Write the input of the tool for this step of the task. Take each value from the task or the results, as it stands there. Reply in JSON on one line, with a list of "calls": mostly one, several if the step is about several things, and none if the results show that the task does not want it.';

interface Situation {
  goal: string;
  done: readonly { output: unknown }[];
  step: string;
  tool: ToolSpec;
}

function sectionsOf({ goal, done, step, tool }: Situation): Section[] {
  const results = done.map(({ output }) => asText(output)).join("\n");
  const { type: _, additionalProperties: __, ...input } = tool.inputSchema;
  return [
    { label: "Task", text: goal },
    { label: "Results", text: results || undefined, elastic: true },
    {
      label: "Step",
      text: `${step}\nTool "${tool.name}". ${tool.description}\nIts input: ${toJson(input)}`,
    },
  ];
}

const sample = (name: string, description: string, field: string): ToolSpec => ({
  name,
  description,
  inputSchema: { properties: { [field]: { type: "string" } }, required: [field] },
});

const EXAMPLES = shownTurns([
  [
    sectionsOf({
      goal: "Who flies flight KL7?",
      done: [{ output: 'flight {"code":"KL7"} gave: {"gate":"D4","crew":"CR-88"}' }],
      step: "Get the pilot",
      tool: sample("crew", "Gives a crew's members.", "code"),
    }),
    '{"calls":[{"code":"CR-88"}]}',
  ],
  [
    sectionsOf({
      goal: "If the oven is on, turn it off.",
      done: [{ output: 'state {"device":"oven"} gave: off' }],
      step: "Turn off the oven",
      tool: sample("stop", "Turns a device off.", "device"),
    }),
    '{"calls":[]}',
  ],
]);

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

/** After a failure, a small model writes the same input again. It can still pick another value from the results. */
async function otherInput(
  situation: Situation,
  { feedback }: ActorInput<unknown, unknown>,
  context: Context,
): Promise<unknown> {
  const field = soleField(situation.tool);
  if (!field || !feedback) return undefined;
  const results = situation.done.map(({ output }) => asText(output)).join("\n");
  const values = Array.from(results.matchAll(/:\s?"([^"\\\n]{1,80})"/g), ([, value = ""]) => value);
  const options = values.filter((value) => value.trim() && !feedback.includes(`"${value}"`));
  if (options.length === 0) return undefined;
  const { option } = await choose(context, "value", {
    prompt: [
      ...sectionsOf(situation),
      { label: "This failed", text: feedback, elastic: true },
      `Which value should "${field}" have?`,
    ],
    options: [...new Set(options)].slice(-MAX_VALUES).concat(ANOTHER),
  });
  return option === ANOTHER ? undefined : { [field]: option };
}

/** After other steps, a write may prove needless, and is then not made. */
async function inputsFor(
  tool: ReadyTool,
  situation: Situation,
  input: ActorInput<unknown, unknown>,
  writes: readonly AgentStep[],
  context: Context,
): Promise<unknown[]> {
  const mayBeNeedless = situation.done.length > 0 && !tool.readOnly;
  if (!mayBeNeedless && Object.keys(tool.inputSchema.properties ?? {}).length === 0) return [{}];
  const other = await otherInput(situation, input, context);
  if (other) return [other];
  const constant = [EXAMPLES];
  return ask<unknown[]>(context, {
    name: "input",
    system: [input.instructions, INSTRUCTIONS].filter(Boolean).join("\n\n"),
    schema: schemaFor(tool, Number(!mayBeNeedless)),
    constant,
    prompt: [
      ...constant,
      ...documentSections(input.documents),
      ...writesSection(writes),
      ...sectionsOf(situation),
      { label: "This failed, so write another input", text: input.feedback, elastic: true },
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

export function toolStep(
  tools: Tools,
  name: string,
  goal: string,
  done: Situation["done"],
): Actor<unknown, string> {
  const own = { [name]: tools[name] ?? {} };
  return async (input, context) => {
    const [tool] = (await prepareTools(own)) as [ReadyTool];
    const { effects } = context;
    const situation = { goal, done, step: asText(input.task), tool };
    const inputs = await inputsFor(tool, situation, input, earlierWrites(effects, own), context);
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
