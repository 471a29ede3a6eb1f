// The part of resolving models that runs anywhere. resolve.ts adds the providers that go by name.
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { Model, ModelLike } from "../core/model.js";
import { fromAiSdk } from "./ai-sdk.js";
import { type ModelServices, withCommonBehaviour } from "./common.js";
import type { ModelOptions, Thinking } from "./options.js";

/** An adapter remembers what its server refused and reported, so runs share them. */
const aiSdkAdapters = new WeakMap<object, Map<Thinking | undefined, Model>>();

function adapterFor(model: Exclude<ModelLike, string>, { thinking }: ModelOptions): Model {
  if (isRecord(model) && "specificationVersion" in model && model.specificationVersion !== "v1") {
    const adapters = aiSdkAdapters.get(model) ?? new Map<Thinking | undefined, Model>();
    const adapter = adapters.get(thinking) ?? fromAiSdk(model as never, thinking);
    aiSdkAdapters.set(model, adapters.set(thinking, adapter));
    return adapter;
  }
  if (isRecord(model) && typeof model.generate === "function") return model as Model;
  throw usageError(
    'A model is a name such as "ollama:qwen3", a model of AI SDK 5 or later, or an object with `id` and `generate`.',
  );
}

/** Makes the function that turns a run's models into `Model`s, which it also finds again by id. */
export function resolverWith(
  options: ModelOptions,
  { byName, ...services }: ModelServices & { byName(name: string): Model },
): (model: ModelLike) => Model {
  const resolved = new Map<ModelLike, Model>();
  return (model) => {
    const known = resolved.get(model);
    if (known) return known;
    const adapter = typeof model === "string" ? byName(model) : adapterFor(model, options);
    const made = withCommonBehaviour(adapter, options, services);
    resolved.set(model, made).set(made, made);
    if (typeof model !== "string") resolved.set(made.id, made);
    return made;
  };
}
