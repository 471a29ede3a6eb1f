import type { Model, ModelControls, Reply } from "../../core/model.js";
import { DEFAULT_SCOPE } from "../../core/scope.js";
import type { ModelOptions } from "../options.js";
import { type Try, withTimeout } from "../retry.js";
import { type Loaded, load } from "./load.js";
import { MARGIN_TOKENS, type Plan, planFor } from "./plan.js";
import { isRepeating } from "./repetition.js";
import { inTurn } from "./turns.js";
import { longestOption, write } from "./write.js";

export type LocalModel = Required<Pick<Model, "contextWindow" | "takesTools" | "generate">>;

/** A reply is expected to take this many tokens, or half as many again as the longest of the latest. */
const USUAL_REPLY_TOKENS = 256;
const LATEST_REPLIES = 16;
/** For what closes a thought. */
const AFTER_THOUGHT_TOKENS = 32;

const models = new Map<string, Loaded>();

/** A model run in this process. It stays loaded, and its queue time is no part of a timeout. */
export function localModel(name: string, options: ModelOptions): LocalModel {
  const key = `${name} ${options.contextWindow}`;
  const loadOnce = async (controls: ModelControls): Promise<Loaded> =>
    models.get(key) ??
    inTurn(async () => {
      controls.signal.throwIfAborted();
      const loaded = models.get(key) ?? (await load(name, options, controls));
      models.set(key, loaded);
      return loaded;
    });

  return {
    contextWindow: async (controls) => (await loadOnce(controls)).window,
    takesTools: async (controls) => (await loadOnce(controls)).prompter.takesTools,
    async generate(request, controls) {
      const loaded = await loadOnce(controls);
      const plan = planFor(loaded, request, options.thinking ?? "off");
      let { reply, isCramped } = await answer(loaded, plan, expectedSize(loaded, plan), controls);
      if (isCramped) {
        const { outputTokens: lost = 0 } = reply;
        controls.onRetry?.(
          "The reply outgrew the room that it was given, and starts again with the whole window.",
        );
        ({ reply } = await answer(loaded, plan, loaded.window, controls));
        reply.outputTokens = lost + (reply.outputTokens ?? 0);
      }
      loaded.replySizes = [...loaded.replySizes, reply.outputTokens ?? 0].slice(-LATEST_REPLIES);
      return reply;
    },
  };
}

function expectedSize({ replySizes }: Loaded, plan: Plan): number {
  const usual = Math.max(USUAL_REPLY_TOKENS, ...replySizes.map((size) => 1.5 * size));
  const reply = plan.options ? longestOption(plan) : Math.min(usual, plan.maxTokens);
  const thought = plan.thinking ? plan.thoughtTokens + AFTER_THOUGHT_TOKENS : 0;
  return plan.tokens.length + thought + reply + MARGIN_TOKENS + 1;
}

/** `isCramped` if the reply was cut off by the end of its lane, and the whole window has more room. */
function answer(
  loaded: Loaded,
  plan: Plan,
  size: number,
  controls: ModelControls,
): Promise<{ reply: Reply; isCramped: boolean }> {
  const { id, lanes, prefixes } = loaded;
  const { tokens, constant, maxTokens } = plan;
  const { scope = DEFAULT_SCOPE, signal: run, onNotice } = controls;
  const writes = !plan.options || plan.thinking;
  return lanes.use({ scope, run, prompt: tokens, size, writes }, async (lane) => {
    const work = async (attempt: Try): Promise<Reply> => {
      lane.attempt = attempt;
      attempt.onUsage({ inputTokens: tokens.length });
      // The last token is left, as reading it gives the first of the reply.
      const reading = { scope, run, tokens: tokens.slice(0, -1), constant, onNotice };
      const cached = await lane.inTurn(() => prefixes.read(lane, lanes.all, reading));
      return {
        ...(await write(loaded, plan, lane, attempt)),
        cachedInputTokens: cached || undefined,
      };
    };
    let working: Promise<Reply> | undefined;
    const start = (attempt: Try): Promise<Reply> => {
      working = work(attempt);
      return working;
    };
    // After a timeout the runtime needs a moment to stop, and the lane's next call must wait for it.
    const reply = await withTimeout(id, controls, start, true).finally(() =>
      working?.catch(() => {}),
    );
    const isCut =
      reply.finish === "length" &&
      (reply.outputTokens ?? 0) < maxTokens &&
      !isRepeating(reply.text, plan.request);
    return { reply, isCramped: isCut && lane.sequence.contextSize < loaded.window };
  });
}
