import { stat } from "node:fs/promises";
import { totalmem } from "node:os";
import { messageOf, ReflexionError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { ModelControls } from "../../core/model.js";
import { DEFAULT_LOCAL_WINDOW, type ModelOptions } from "../options.js";
import { keepSpaces } from "./detokenize.js";
import { Lanes } from "./lanes.js";
import { locate } from "./locate.js";
import type { Speaker } from "./plan.js";
import { prunePrefixes } from "./prefix-folder.js";
import { Prefixes } from "./prefixes.js";
import { prompterFor } from "./prompt.js";
import { loadRuntime } from "./runtime.js";

export interface Loaded extends Speaker {
  lanes: Lanes;
  prefixes: Prefixes;
  /** The tokens of its latest replies. */
  replySizes: number[];
}

export async function load(
  name: string,
  options: ModelOptions,
  controls: ModelControls,
): Promise<Loaded> {
  const { api, llama } = await loadRuntime();
  const modelPath = await locate(name, controls);
  try {
    const wanted = options.contextWindow ?? DEFAULT_LOCAL_WINDOW;
    const { size, mtimeMs } = await stat(modelPath);
    const model = await llama.loadModel({
      modelPath,
      loadSignal: controls.signal,
      gpuLayers: llama.gpu ? { fitContext: { contextSize: wanted } } : 0,
      // For a CPU the weights are rearranged into a copy, and a mapped file would stay beside that.
      useMmap: llama.gpu || size > totalmem() / 2 ? "auto" : false,
    });
    keepSpaces(model);
    const { isHybrid, isRecurrent, swaSize } = model.fileInsights;
    const modelKey = hash([modelPath, size, mtimeMs, llama.llamaCppRelease, llama.gpu]);
    const prefixes = new Prefixes(modelKey, !isHybrid && !isRecurrent && !swaSize);
    const window = Math.min(wanted, model.trainContextSize);
    const lanes = new Lanes(model, window, prefixes);
    await prunePrefixes();
    const prompter = prompterFor(api, model);
    return { id: `local:${name}`, model, prompter, window, lanes, prefixes, replySizes: [] };
  } catch (cause) {
    throw new ReflexionError(
      "model",
      `${modelPath} could not be loaded: ${messageOf(cause)}. If it is damaged, delete it and get it again; if memory is short, lower --context-window.`,
      { cause },
    );
  }
}
