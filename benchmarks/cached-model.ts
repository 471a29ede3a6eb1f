import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { hash } from "../src/core/hash.js";
import type { Model, Reply } from "../src/core/model.js";
import { DEFAULT_LOCAL_WINDOW } from "../src/models/options.js";
import { modelResolver } from "../src/models/resolve.js";

/** A local model whose replies are kept in `file`, so that a measurement that is run again is quick. */
export function cachedModel(name: string, file: string): Model {
  const model = modelResolver({}, [name])(name);
  mkdirSync(dirname(file), { recursive: true });
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const replies = new Map<string, Reply>(lines.map((line) => JSON.parse(line).slice(0, 2)));
  return {
    id: name,
    contextWindow: async () => DEFAULT_LOCAL_WINDOW,
    async generate(request, controls) {
      const { messages, temperature, seed, maxOutputTokens, schema } = request;
      const key = hash([
        name,
        { messages, temperature, seed: temperature === 0 ? 1 : seed, maxOutputTokens, schema },
      ]);
      const known = replies.get(key);
      if (known) return known;
      const reply = await model.generate(request, controls);
      replies.set(key, reply);
      appendFileSync(file, `${JSON.stringify([key, reply, messages.at(-1)?.content])}\n`);
      return reply;
    },
  };
}
