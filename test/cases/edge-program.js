// Runs wherever `reflexion-ts/edge` should. `baseURL` is a chat server.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { allOf, progressResponse, rubric, stream } from "reflexion-ts/edge";

export function answer(baseURL) {
  const provider = createOpenAICompatible({ name: "test", baseURL });
  const run = stream("Count", {
    model: provider("actor"),
    criticModel: provider("critic"),
    strategy: "last-attempt",
    schema: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] },
    critic: allOf(({ output }) => output.n > 1, rubric("It counts")),
  });
  return progressResponse(run);
}

export default { fetch: (_request, env) => answer(env.BASE_URL) };
