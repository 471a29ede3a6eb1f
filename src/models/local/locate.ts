import { existsSync, readFileSync, statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { ModelControls } from "../../core/model.js";
import { cacheFolder } from "../../system/cache-folder.js";
import { convert } from "./convert.js";
import { cachedPath, HubRefusal, hubFile, makeOnce } from "./hub.js";
import { readConfig, readTemplate, SHARD_INDEX, TEMPLATE_FILE, weightFiles } from "./source.js";

const DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf";
const FALLBACK_MODEL = "HuggingFaceTB/SmolLM3-3B";
const HUB_REFERENCE = /^(\w[\w.-]*\/\w[\w.-]*)(?:[/:]((?:\w[\w.-]*\/)*\w[\w.-]*\.gguf)|:(\w+))?$/;
const SPLIT_FILE = /\d{5}(-of-(\d{5})\.gguf)$/;

const choiceFile = (): string => cacheFolder("models", "default.txt");

/** What `local:default` stands for on this machine. */
export function defaultLocalModel(): string {
  return (existsSync(choiceFile()) && readFileSync(choiceFile(), "utf8").trim()) || DEFAULT_MODEL;
}

/** The GGUF file for what follows `local:`, downloaded and converted if this is its first use. */
export async function locate(name: string, controls: ModelControls): Promise<string> {
  if (name === "default") return locateDefault(controls);

  const path = resolve(name.replace(/^~(?=[/\\])/, homedir()));
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return path;
  if (found) {
    const weights = (await weightFiles(path)).flatMap((file) => {
      const stats = statSync(join(path, file), { throwIfNoEntry: false });
      return [stats?.size, stats?.mtimeMs];
    });
    const version = hash([path, ...weights]).slice(0, 8);
    const target = cacheFolder("models", "converted", `${basename(path)}-${version}.gguf`);
    return makeOnce(target, controls, () => convert(path, target, controls));
  }

  const [, repository, file, tag] = HUB_REFERENCE.exec(name) ?? [];
  if (!repository || repository.endsWith(".gguf")) {
    throw usageError(
      `There is no model at ${path}. After local: give a GGUF file, a folder, OWNER/REPOSITORY/FILE.gguf on the hub, or default.`,
    );
  }
  if (file) return hubGguf(repository, file, controls);
  if (tag || /gguf$/i.test(repository)) {
    throw usageError(`Name one file of that repository: local:${repository}/FILE.gguf.`);
  }
  const target = cachedPath(repository, "converted.gguf");
  return makeOnce(target, controls, () => convertFromHub(repository, target, controls));
}

/** Of a file in several parts, all are fetched, and the first stands for them. */
async function hubGguf(repository: string, file: string, controls: ModelControls): Promise<string> {
  const part = (number: number): string =>
    file.replace(SPLIT_FILE, `${String(number).padStart(5, "0")}$1`);
  const first = await hubFile(repository, part(1), controls);
  const parts = Number(SPLIT_FILE.exec(file)?.[2] ?? 1);
  for (let number = 2; number <= parts; number++) await hubFile(repository, part(number), controls);
  return first;
}

async function convertFromHub(
  repository: string,
  target: string,
  controls: ModelControls,
): Promise<void> {
  const get = (file: string): Promise<string> => hubFile(repository, file, controls);
  const getIfThere = (file: string): Promise<unknown> =>
    get(file).catch((error: unknown) => {
      if (!(error instanceof HubRefusal && error.status === 404)) throw error;
    });
  const folder = dirname(await get("config.json"));
  const config = await readConfig(folder); // before gigabytes are fetched in vain
  await get("tokenizer.json");
  await get("tokenizer_config.json");
  if (!(await readTemplate(folder))) await getIfThere(TEMPLATE_FILE);
  if (config.model_type === "smollm3") await getIfThere(SHARD_INDEX);
  const weights = await weightFiles(folder);
  for (const file of weights) await get(file);
  await convert(folder, target, controls);
  for (const file of weights) await rm(join(folder, file));
}

async function locateDefault(controls: ModelControls): Promise<string> {
  const name = defaultLocalModel();
  try {
    const path = await locate(name, controls);
    controls.onNotice?.(`local:default is ${name}.`);
    return path;
  } catch (error) {
    if (!(error instanceof HubRefusal) || name !== DEFAULT_MODEL) throw error;
  }
  controls.onNotice?.(
    `The model hub refuses ${DEFAULT_MODEL}, so local:default is ${FALLBACK_MODEL}. To try again later, delete ${choiceFile()}.`,
  );
  const path = await locate(FALLBACK_MODEL, controls);
  await writeFile(choiceFile(), `${FALLBACK_MODEL}\n`);
  return path;
}
