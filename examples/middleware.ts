import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, wrapLanguageModel } from "ai";
import { NotPassedError, reflexionMiddleware } from "reflexion-ts/ai-sdk";

const ollama = createOpenAICompatible({
  name: "ollama",
  baseURL: `http://${process.env.OLLAMA_HOST ?? "127.0.0.1:11434"}/v1`,
});

const model = wrapLanguageModel({
  model: ollama(process.env.OLLAMA_MODEL ?? "qwen3"),
  middleware: reflexionMiddleware({
    critic: ({ output }) =>
      output.length <= 60 || {
        passed: false,
        feedback: `It has ${output.length} characters. Use at most 60.`,
      },
    budget: { trials: 2 },
  }),
});

try {
  const { text } = await generateText({ model, prompt: "Write one short slogan for a bakery." });
  console.log(`passed: ${text}`);
} catch (error) {
  if (!(error instanceof NotPassedError)) throw error;
  console.log(`${error.result.status}: ${error.result.message}`);
}
