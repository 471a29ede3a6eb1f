import { isRecord } from "../../core/codec.js";
import { ReflexionError } from "../../core/errors.js";
import type { Awaitable, Context } from "../../core/roles.js";
import type { AgentStep } from "../../prompts/trajectory.js";

export interface Observation {
  text: string;
  /** The commands that can be given now. With them, the agent chooses, and writes none of its own. */
  actions?: readonly string[];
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

export type Sight = Observation & { won: boolean; done: boolean };

/** A reset without an action, and else a step. */
export async function perform(
  environment: Environment,
  signal: AbortSignal,
  action?: string,
): Promise<Sight> {
  const observation: Observation = await (action === undefined
    ? environment.reset({ signal })
    : environment.step(action, { signal }));
  const listed: unknown = observation?.actions ?? [];
  const isList = Array.isArray(listed) && listed.every((each) => typeof each === "string");
  if (!isRecord(observation) || typeof observation.text !== "string" || !isList) {
    throw new ReflexionError(
      "role",
      "An environment's reset and step must return { text, actions?, done?, won? }, where `actions` is a list of strings.",
    );
  }
  const actions = [...new Set<string>(listed)].filter((each) => each.trim());
  const won = observation.won === true;
  return {
    text: observation.text,
    ...(actions.length > 0 && { actions }),
    won,
    done: won || observation.done === true,
  };
}

export type PlayedStep = AgentStep & Omit<Sight, "text">;

export interface JournaledEnvironment {
  reset(): Promise<Sight>;
  step(number: number, thought: string, action: string): Promise<PlayedStep>;
}

/** Journals an environment's steps. After a resume, its state is restored by doing them again. */
export function journaled(environment: Environment, context: Context): JournaledEnvironment {
  const history: { action?: string; text: string }[] = [];
  let isLive = false;
  const live = async (action?: string): Promise<Sight> => {
    for (const past of isLive ? [] : history) {
      if ((await perform(environment, context.signal, past.action)).text === past.text) continue;
      throw new ReflexionError(
        "journal",
        `The environment now answers ${past.action === undefined ? "its reset" : `"${past.action}"`} differently, so this trial cannot be resumed. Give it a fixed seed, and use a new run id.`,
      );
    }
    isLive = true;
    return perform(environment, context.signal, action);
  };
  return {
    async reset() {
      const opening = await context.effect("reset", undefined, () => live());
      history.push({ text: opening.text });
      return opening;
    },
    async step(number, thought, action) {
      const act = async (): Promise<PlayedStep> => {
        const { text, ...rest } = await live(action);
        return { ...(thought && { thought }), action, observation: text, ...rest };
      };
      const step = await context.effect(`action-${number}`, action, act, "action");
      history.push({ action, text: step.observation });
      return step;
    },
  };
}
