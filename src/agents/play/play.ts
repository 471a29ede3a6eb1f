import { defineCritic } from "../../core/critic-traits.js";
import { usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { Actor, Critic, Shorten } from "../../core/roles.js";
import { COUNT, checkFields, TEXT } from "../../core/rules.js";
import { clip, plural } from "../../core/text.js";
import { attempt } from "../../core/trial.js";
import { inputsText } from "../../prompts/chat.js";
import { type AgentStep, isSameStep } from "../../prompts/trajectory.js";
import { Chooser } from "./chooser.js";
import { type Episode, episodeIn, seenIn, toWorld } from "./episode.js";
import type { Seen } from "./moment.js";
import { shorten } from "./shorten.js";
import { type Environment, journaled } from "./world.js";
import { FORM, writeAction } from "./writer.js";

export interface PlayOptions {
  /** The agent's persona: its system prompt. */
  instructions?: string;
  /** A trial that takes more actions is ended. Default 30. */
  maxSteps?: number;
  /** A trial is ended when one step, or one pair of steps, comes this often in a row. Default 3. */
  maxRepeats?: number;
}

const NO_ACTION = "(no action)";

/** Why a trial that is not over should end, by the paper's heuristic; undefined if it may go on. */
function reasonToEnd(
  steps: readonly AgentStep[],
  maxSteps: number,
  maxRepeats: number,
): string | undefined {
  for (const period of [1, 2]) {
    const tail = steps.slice(-period * maxRepeats);
    if (tail.length < period * maxRepeats) break;
    if (!tail.every((step, index) => isSameStep(step, tail[index % period] as AgentStep))) continue;
    const loop = tail
      .slice(0, period)
      .map(({ action, observation }) => `"${action}" gave "${clip(observation, 200)}"`);
    return `The agent was stuck: ${maxRepeats} times in a row, ${loop.join(" and ")}.`;
  }
  return steps.length >= maxSteps
    ? `The goal was not reached in ${plural(maxSteps, "action")}.`
    : undefined;
}

/**
 * The roles for acting in an environment on the run's model: spread them into `solve`'s options.
 * The output is the list of actions, and only the environment's `won` passes.
 */
export function play<Task = string>(
  environment: Environment,
  options: PlayOptions = {},
): { actor: Actor<Task, string[]>; critic: Critic<Task, string[]> } {
  if (typeof environment?.reset !== "function" || typeof environment.step !== "function") {
    throw usageError("An environment is an object with the functions `reset` and `step`.");
  }
  checkFields(options, {
    instructions: TEXT,
    maxSteps: COUNT,
    maxRepeats: ["a whole number from 2", (n) => COUNT[1](n) && n !== 1],
  });
  const { instructions, maxSteps = 30, maxRepeats = 3 } = options;

  const actor: Actor<Task, string[]> = async (input, context) => {
    const world = journaled(environment, context);
    const setting = { input, goal: inputsText(input), instructions, rules: environment.rules };
    const opening = await world.reset();
    const chooser = new Chooser(setting, context);
    const seen: Seen[] = [opening];
    chooser.see(opening);
    const trace: AgentStep[] = [];
    let { won, done, actions: offered } = opening;
    let ending: string | undefined;
    while (!done && !ending) {
      const { thought, action } = offered
        ? { thought: "", action: await chooser.next() }
        : await writeAction(setting, chooser.nearest, opening.text, trace, context);
      let step: AgentStep = { thought, action: NO_ACTION, observation: FORM, error: true };
      if (action) {
        ({
          won,
          done,
          actions: offered,
          ...step
        } = await world.step(trace.length + 1, thought, action));
        seen.push({ action, text: step.observation, actions: offered });
        chooser.see(seen.at(-1) as Seen);
      }
      trace.push(step);
      ending = done ? undefined : reasonToEnd(trace, maxSteps, maxRepeats);
    }
    const { followed } = chooser;
    const state: Episode = {
      won,
      ending: won
        ? ""
        : (ending ?? `The trial was lost: ${clip(trace.at(-1)?.observation ?? opening.text, 400)}`),
      digest: hash(trace.map(({ observation }) => observation)),
      ...(seen.some(({ actions }) => actions) && {
        world: toWorld(seen),
        ...(followed && { followed }),
        ...(!won && { diagnosis: chooser.diagnosis(done) }),
      }),
    };
    const actions = trace.flatMap(({ action, error }) => (error ? [] : action));
    return attempt(actions, { trace, state });
  };
  const shortenWin: Shorten = (asked, trial, { signal }) =>
    shorten(environment, signal, inputsText(asked), trial.output as string[], seenIn(trial));

  const critic: Critic<Task, string[]> = ({ state }) => {
    const { won = false, ending = "These actions were not played." } = episodeIn(state);
    return { passed: won, feedback: ending };
  };
  const identity = ["environment", maxSteps, maxRepeats];
  return {
    actor: Object.assign(actor, { shorten: shortenWin }),
    critic: defineCritic(critic, { basis: "check", identity }),
  };
}
