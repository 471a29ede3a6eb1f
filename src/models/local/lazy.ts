import type { Model } from "../../core/model.js";
import type { ModelOptions } from "../options.js";
import type { LocalModel } from "./model.js";

/** A model run in this process. The runtime is loaded at its first use. */
export function lazyLocalModel(name: string, options: ModelOptions): Model {
  const load = async (): Promise<LocalModel> =>
    (await import("./model.js")).localModel(name, options);
  return {
    id: `local:${name}`,
    contextWindow: async (controls) => (await load()).contextWindow(controls),
    takesTools: async (controls) => (await load()).takesTools(controls),
    generate: async (request, controls) => (await load()).generate(request, controls),
  };
}
