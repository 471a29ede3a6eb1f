import { requirePrice } from "../core/budget.js";
import type { Model, ModelLike } from "../core/model.js";
import type { NoOptions } from "../core/options.js";
import type { Nesting, Settings } from "../core/run-frame.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import type { Host } from "./job.js";
import { BUDGET_OPTIONS, type OptionsIn, SETTING_OPTIONS } from "./options.js";

/** Resolves models and defaults. A nested run takes from its parent what it does not set. */
export function settingsOf(
  options: OptionsIn<typeof SETTING_OPTIONS, unknown>,
  host: Host,
  nesting?: Nesting,
): Settings {
  const outer = nesting?.parent.settings;
  const {
    model,
    criticModel = model,
    reflectorModel = model,
    escalateTo,
    baseUrl,
    contextWindow,
    thinking,
    price,
    budget: { trials = BUDGET_OPTIONS.trials.default, tokens, usd, seconds, ...unreadLimits } = {},
    threshold = outer?.threshold ?? SETTING_OPTIONS.threshold.default,
    temperature = nesting?.temperature,
    seed = outer?.seed,
    maxOutputTokens = outer?.maxOutputTokens,
    timeoutSeconds = outer?.timeoutSeconds,
    isMeasurement = outer?.isMeasurement ?? false,
    allowWrites = outer !== undefined || !isMeasurement,
    scope = DEFAULT_SCOPE,
    program,
    runId = crypto.randomUUID().replace("-", "").slice(0, 12),
    parent,
    signal,
    ...unread
  } = options;
  unread satisfies NoOptions;
  unreadLimits satisfies NoOptions;

  const modelOptions = { baseUrl, contextWindow, thinking, price };
  const resolveModel =
    outer && Object.values(modelOptions).every((value) => value === undefined)
      ? outer.resolveModel
      : host.modelResolver(modelOptions, [model, criticModel, reflectorModel, escalateTo]);
  const resolve = (named: ModelLike | undefined, inherited?: Model): Model | undefined =>
    named === undefined ? inherited : resolveModel(named);
  const models = {
    actor: resolve(model, parent?.model),
    critic: resolve(criticModel, outer?.models.critic),
    reflector: resolve(reflectorModel, outer?.models.reflector),
    escalateTo: resolve(escalateTo, outer?.models.escalateTo),
  };
  if (usd !== undefined) for (const each of Object.values(models)) if (each) requirePrice(each);

  return {
    runId: nesting?.runId ?? runId,
    scope,
    program,
    isMeasurement,
    maxTrials: trials,
    budget: { tokens, usd, seconds },
    models,
    resolveModel,
    threshold,
    allowWrites: allowWrites && (outer?.allowWrites ?? true),
    temperature,
    seed,
    maxOutputTokens,
    timeoutSeconds,
    signal,
  };
}
