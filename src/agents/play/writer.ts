// Acting in a world that lists no commands: the model writes each one, as in ReAct.
import type { Context } from "../../core/roles.js";
import { type Fit, filledSteps } from "../../procedures/fit.js";
import { experience } from "../../prompts/experience.js";
import { briefSections } from "../../prompts/prompt.js";
import type { AgentStep } from "../../prompts/trajectory.js";
import { converse } from "../conversation.js";
import { readTurn, writeTurn } from "../text-protocol.js";
import type { Setting } from "./questions.js";

export const FORM =
  'You act in turns. In each, you may write a line that starts with "Thought:"; then write a line that starts with "Action:" and gives one command. You are then given its result.';

/** The next action, which is empty if the reply has none. */
export async function writeAction(
  setting: Setting,
  nearest: Fit | undefined,
  opening: string,
  trace: readonly AgentStep[],
  context: Context,
): Promise<{ thought: string; action: string }> {
  const { input, instructions, rules } = setting;
  const lastAttempt = (input.lastAttempt as string[] | undefined)?.join("\n");
  const { text } = await converse(context, `step-${trace.length + 1}`, {
    system: instructions,
    opening: [
      FORM,
      { label: "Rules", text: rules },
      { label: "Observation", text: opening },
      ...briefSections({ ...input, examples: nearest ? undefined : input.examples }),
      {
        label: "Steps that did a like task",
        text: nearest && filledSteps(nearest).join("\n"),
        elastic: true,
      },
      ...experience({ ...input, lastAttempt }, "Start again, and do better."),
      "Write your first Action.",
    ],
    reminder: "Write your next Action.",
    turns: trace.map(({ thought = "", action, observation, error }) => ({
      reply: { text: writeTurn(thought, error ? "" : action) },
      observations: [observation],
    })),
  });
  const { thought, ...said } = readTurn(text);
  // A bare line is taken as the command.
  const [line = ""] = (said.action ?? said.answer ?? "").split("\n");
  return { thought, action: line.replace(/^[\s>`"*]+|[\s`"*]+$/g, "") };
}
