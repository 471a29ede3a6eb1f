// Serves a local model as Chat Completions, so that we and the peer use the very same one:
// serve.ts [MODEL]. Replies are cached in .cache/, so a measurement that is run again is quick.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import type { JsonSchema, Message, ModelRequest, Reply } from "../../src/core/model.js";
import { cachedModel } from "../cached-model.js";
import { PORT } from "./model.js";

interface Body {
  messages: { role: Message["role"]; content: string | { text: string }[] }[];
  temperature?: number;
  seed?: number;
  max_tokens?: number;
  max_completion_tokens?: number;
  response_format?: { json_schema?: { schema: JsonSchema } };
}

const name = process.argv[2] ?? "local:HuggingFaceTB/SmolLM3-3B";
const model = cachedModel(name, ".cache/memory/replies.jsonl");

async function replyTo(body: Body): Promise<Reply> {
  const { messages, temperature = 0, seed = 1 } = body;
  const request: ModelRequest = {
    messages: messages.map(({ role, content }) => ({
      role,
      content: typeof content === "string" ? content : content.map(({ text }) => text).join("\n"),
    })),
    temperature,
    seed: temperature > 0 ? seed : 1,
    maxOutputTokens: body.max_tokens ?? body.max_completion_tokens ?? 1000,
    schema: body.response_format?.json_schema?.schema,
  };
  return model.generate(request, { signal: new AbortController().signal });
}

createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  try {
    const {
      text,
      finish,
      inputTokens = 0,
      outputTokens = 0,
    } = await replyTo((await json(request)) as Body);
    const message = { role: "assistant", content: text };
    const usage = {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    };
    response.end(
      JSON.stringify({ id: "1", choices: [{ index: 0, message, finish_reason: finish }], usage }),
    );
  } catch (error) {
    response.writeHead(400).end(JSON.stringify({ error: { message: `${error}` } }));
  }
}).listen(PORT, "127.0.0.1", () => console.log(`${name} is at http://127.0.0.1:${PORT}/v1`));
