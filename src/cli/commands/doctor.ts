import { existsSync } from "node:fs";
import { messageOf } from "../../core/errors.js";
import { LANGUAGE_NAMES } from "../../jobs/code/language.js";
import { loadLanguage } from "../../jobs/code/languages.js";
import { detectModel } from "../../models/detect.js";
import { exchange, joinUrl } from "../../models/http.js";
import { defaultLocalModel } from "../../models/local/locate.js";
import { loadRuntime } from "../../models/local/runtime.js";
import { lookUpModel } from "../../models/lookup.js";
import { listOllamaModels, ollamaUrl } from "../../models/ollama.js";
import { HOSTED, HOSTED_NAMES, isHosted } from "../../models/providers.js";
import { parseModelName, serverOf } from "../../models/resolve.js";
import { bubblewrapProblem } from "../../sandbox/bubblewrap.js";
import { DEFAULT_LIMITS } from "../../sandbox/isolation.js";
import { defaultStore, isPostgres, shownStore, storeFile } from "../../store/location.js";
import { cacheFolder } from "../../system/cache-folder.js";
import { checkWritable } from "../../system/out-file.js";
import { keyFor, keyVariableOf } from "../../system/secrets.js";
import { printable } from "../../system/terminal.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import type { Flags } from "../flags.js";
import { paletteFor, printJson, printStyled, SANDBOX_WORDS, table } from "../print.js";
import { withStore } from "../stores.js";

interface Diagnosis {
  name: string;
  /** `absent` is for what is optional; a `problem` would stop a run. */
  status: "ok" | "absent" | "problem";
  detail: string;
}

async function examine(
  name: string,
  otherwise: Diagnosis["status"],
  probe: () => Promise<string>,
): Promise<Diagnosis> {
  try {
    return { name, status: "ok", detail: await probe() };
  } catch (error) {
    return { name, status: otherwise, detail: printable(messageOf(error)) };
  }
}

/** Spends no tokens and downloads nothing. */
export async function doctor({ flags }: CommandInput): Promise<number> {
  const findings = await Promise.all([
    examine("Node", "problem", async () => process.version),
    examine("Store", "problem", () => probeStore(flags)),
    examine("Model", "problem", () => probeModel(flags)),
    examine("Ollama", "absent", async () => {
      const names = await listOllamaModels(ollamaUrl());
      return names.join(", ") || "Running, with no model. Get one with `ollama pull qwen3`.";
    }),
    ...HOSTED_NAMES.map((provider) =>
      examine(HOSTED[provider].title, "absent", async () => {
        if (keyFor(provider)) return `${keyVariableOf(provider)} is set`;
        throw new Error(`Set ${keyVariableOf(provider)} to use ${provider}: models.`);
      }),
    ),
    examine("In process", "absent", async () => {
      const { llama } = await loadRuntime();
      const hardware = llama.gpu || `${llama.maxThreads} cores`;
      return `On ${hardware}; local:default is ${defaultLocalModel()}; models are kept in ${cacheFolder("models")}`;
    }),
    examine("Sandbox", "absent", async () => {
      const problem = await bubblewrapProblem();
      if (problem)
        throw new Error(`restricted, which guards against accidents only, as ${problem}`);
      return "bubblewrap";
    }),
    ...(await Promise.all(LANGUAGE_NAMES.map(loadLanguage))).map((language) =>
      examine(language.title, "absent", async () => {
        const { isolation } = await language.runner("auto", DEFAULT_LIMITS);
        return SANDBOX_WORDS[isolation];
      }),
    ),
  ]);

  const ok = findings.every(({ status }) => status !== "problem");
  if (flags.json) printJson({ ok, findings });
  else {
    const paint = paletteFor(process.stdout);
    const marks = { ok: paint.green("✓"), absent: paint.dim("-"), problem: paint.red("✗") };
    const lines = table(findings.map(({ name, detail }) => [name, detail]));
    printStyled(findings.map(({ status }, index) => `${marks[status]} ${lines[index]}`));
  }
  return ok ? EXIT.passed : EXIT.failed;
}

async function probeStore(flags: Flags): Promise<string> {
  const { store: location = defaultStore() } = flags;
  const file = isPostgres(location) ? undefined : storeFile(location);
  if (file) checkWritable(file);
  await withStore(flags, (store) => store.runs.list({ limit: 1 }));
  if (!file) return shownStore(location);
  return existsSync(file) ? file : `${file} (made by the first run)`;
}

async function probeModel({ model: named, baseUrl }: Flags): Promise<string> {
  const { model, why } = named ? { model: named, why: "you named it" } : await detectModel();
  const { provider, name } = parseModelName(model);
  if (provider === "local") await loadRuntime();
  else {
    const server = serverOf(provider, baseUrl);
    const remark = isHosted(provider) && (await lookUpModel(provider, name, server));
    if (remark) return `${model}, as ${why}. ${remark}`;
    if (provider === "compat") {
      const key = keyFor(provider);
      const headers = key ? { authorization: `Bearer ${key}` } : {};
      const whenDown = "Start the server, or correct --base-url.";
      const endpoint = { id: model, url: joinUrl(server, "/models"), headers, whenDown };
      const watch = { signal: AbortSignal.timeout(5000), alive: () => {} };
      await exchange(endpoint, undefined, watch, () => {});
    }
    if (provider === "ollama") {
      const pulled = await listOllamaModels(server);
      if (!pulled.includes(name) && !pulled.includes(`${name}:latest`)) {
        throw new Error(`Ollama does not have ${name}. Get it with \`ollama pull ${name}\`.`);
      }
    }
  }
  return `${model}, as ${why}`;
}
