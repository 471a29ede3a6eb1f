import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { detectModel, solve } from "reflexion-ts";

type Ask = (prompt: string) => Promise<string>;
const State = Annotation.Root({ request: Annotation<string>(), answer: Annotation<string>() });

// Your graph, which knows nothing of Reflexion.
const graph = new StateGraph(State)
  .addNode("write", async ({ request }, { configurable }) => ({
    answer: await (configurable as { ask: Ask }).ask(request),
  }))
  .addNode("tidy", ({ answer }) => ({ answer: answer.trim().split("\n")[0] }))
  .addEdge(START, "write")
  .addEdge("write", "tidy")
  .addEdge("tidy", END)
  .compile();

const result = await solve("Write one short slogan for a bakery.", {
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  async actor({ task, reflections }, { generate, signal }) {
    // A graph may call its own models. Only calls through `generate` are budgeted and journaled.
    const ask = async (content: string): Promise<string> =>
      (await generate("write", { messages: [{ role: "user", content }] })).text;
    const request = [task, ...reflections].join("\n");
    return (await graph.invoke({ request }, { signal, configurable: { ask } })).answer;
  },
  critic: ({ output }) => /bread/i.test(output) || { passed: false, feedback: "Mention bread." },
  budget: { trials: 2 },
  seed: 1,
});
console.log(`${result.status}: ${result.output}`);
