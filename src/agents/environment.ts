import { isRecord } from "../core/codec.js";
import { defineCritic } from "../core/critic-traits.js";
import { ReflexionError, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { Actor, Awaitable, Context, Critic } from "../core/roles.js";
import { COUNT, checkFields, TEXT } from "../core/rules.js";
import { clip, plural } from "../core/text.js";
import { attempt } from "../core/trial.js";
import { experience } from "../prompts/experience.js";
import { briefSections } from "../prompts/prompt.js";
import { type AgentStep, isSameStep } from "../prompts/trajectory.js";
import { type Conversation, converse } from "./conversation.js";
import { readTurn, writeTurn } from "./text-protocol.js";

export interface Observation {
  text: string;
  /** The goal is reached, which ends the trial. */
  won?: boolean;
  /** The trial is over, won or not. */
  done?: boolean;
}

/** A world that an agent acts in. After `reset`, the same actions must give the same observations. */
export interface Environment {
  /** What an agent can do here, for its prompt. */
  readonly rules?: string;
  reset(controls: { signal: AbortSignal }): Awaitable<Observation>;
  step(action: string, controls: { signal: AbortSignal }): Awaitable<Observation>;
}

export interface PlayOptions {
  /** The agent's persona: its system prompt. */
  instructions?: string;
  /** A trial that takes more actions is ended. Default 30. */
  maxSteps?: number;
  /** A trial is ended when one step, or one pair of steps, comes this often in a row. Default 3. */
  maxRepeats?: number;
}

/** A trial's state. */
interface Episode {
  won: boolean;
  /** Why it ended, if not with a win. */
  ending: string;
  /** Of its observations. */
  digest: string;
}

const FORM =
  'You act in turns. In each, you may write a line that starts with "Thought:"; then write a line that starts with "Action:" and gives one command. You are then given its result.';
const NO_ACTION = "(no action)";

function checked(observation: Observation): Required<Observation> {
  if (!isRecord(observation) || typeof observation.text !== "string") {
    throw new ReflexionError(
      "role",
      "An environment's reset and step must return { text, done?, won? }.",
    );
  }
  const won = observation.won === true;
  return { text: observation.text, won, done: won || observation.done === true };
}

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

type PlayedStep = AgentStep & { won: boolean; done: boolean };

interface JournaledEnvironment {
  reset(): Promise<Required<Observation>>;
  step(number: number, thought: string, action: string): Promise<PlayedStep>;
}

/** Journals an environment's steps. After a resume, its state is restored by doing them again. */
function journaled(environment: Environment, context: Context): JournaledEnvironment {
  const controls = { signal: context.signal };
  const history: { action?: string; text: string }[] = [];
  let isLive = false;
  const perform = async (action?: string): Promise<Required<Observation>> =>
    checked(
      await (action === undefined
        ? environment.reset(controls)
        : environment.step(action, controls)),
    );
  const live = async (action?: string): Promise<Required<Observation>> => {
    for (const past of isLive ? [] : history) {
      if ((await perform(past.action)).text === past.text) continue;
      throw new ReflexionError(
        "journal",
        `The environment now answers ${past.action === undefined ? "its reset" : `"${past.action}"`} differently, so this trial cannot be resumed. Give it a fixed seed, and use a new run id.`,
      );
    }
    isLive = true;
    return perform(action);
  };
  return {
    async reset() {
      const opening = await context.effect("reset", undefined, () => live());
      history.push({ text: opening.text });
      return opening;
    },
    async step(number, thought, action) {
      const act = async (): Promise<PlayedStep> => {
        const { text, ...ending } = await live(action);
        return { ...(thought && { thought }), action, observation: text, ...ending };
      };
      const step = await context.effect(`action-${number}`, action, act, "action");
      history.push({ action, text: step.observation });
      return step;
    },
  };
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
    const opening = await world.reset();
    const lastAttempt = (input.lastAttempt as string[] | undefined)?.join("\n");
    const conversation: Conversation = {
      system: instructions,
      opening: [
        FORM,
        { label: "Rules", text: environment.rules },
        { label: "Observation", text: opening.text },
        ...briefSections(input),
        ...experience({ ...input, lastAttempt }, "Start again, and do better."),
        "Write your first Action.",
      ],
      reminder: "Write your next Action.",
      turns: [],
    };
    const trace: AgentStep[] = [];
    let { won, done } = opening;
    let ending: string | undefined;
    while (!done && !ending) {
      const number = trace.length + 1;
      const { thought, ...said } = readTurn(
        (await converse(context, `step-${number}`, conversation)).text,
      );
      // A bare line is taken as the command.
      const [line = ""] = (said.action ?? said.answer ?? "").split("\n");
      const action = line.replace(/^[\s>`"*]+|[\s`"*]+$/g, "");
      let step: AgentStep = { thought, action: NO_ACTION, observation: FORM, error: true };
      if (action) ({ won, done, ...step } = await world.step(number, thought, action));
      trace.push(step);
      conversation.turns.push({
        reply: { text: writeTurn(thought, action) },
        observations: [step.observation],
      });
      ending = done ? undefined : reasonToEnd(trace, maxSteps, maxRepeats);
    }
    const state: Episode = {
      won,
      ending: won
        ? ""
        : (ending ?? `The trial was lost: ${clip(trace.at(-1)?.observation ?? opening.text, 400)}`),
      digest: hash(trace.map(({ observation }) => observation)),
    };
    const actions = trace.flatMap(({ action, error }) => (error ? [] : action));
    return attempt(actions, { trace, state });
  };

  const critic: Critic<Task, string[]> = ({ state }) => {
    const { won = false, ending = "These actions were not played." } = (state ??
      {}) as Partial<Episode>;
    return { passed: won, feedback: ending };
  };
  const identity = ["environment", maxSteps, maxRepeats];
  return { actor, critic: defineCritic(critic, { basis: "check", identity }) };
}
