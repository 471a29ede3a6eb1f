// A scripted Chat Completions server that answers at once. A model's name chooses its script.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";

interface Request {
  model: string;
  messages: { role: string; content: unknown }[];
}

const LABEL = "card_arrival";
const CRITIQUE = JSON.stringify({ issues: [], score: 10 });

const SCRIPTS: Record<
  string,
  (prompt: string, count: number, request: Request) => string | object
> = {
  label: (prompt) => (prompt.includes("enum") ? JSON.stringify(LABEL) : LABEL),
  // Right if it is shown an example, and otherwise for half of all requests.
  learner: (prompt, _, request) =>
    prompt.includes(LABEL) || crc32(JSON.stringify(request)) % 2 ? LABEL : "unsure",
  writer: (prompt) => (prompt.includes("First draft") ? "Second_draft" : "First draft"),
  counter(prompt, count) {
    const drafts = Array.from(prompt.matchAll(/Draft (\d+)/g), ([, number]) => Number(number));
    const next = Math.max(0, ...drafts) + 1;
    return next < count ? `Draft ${next}` : LABEL;
  },
  coder: (prompt) => `def add(a, b):\n    return a ${prompt.includes("a - b") ? "+" : "-"} b`,
  fixer: () => "add.js\n```js\nexports.add = (a, b) => a + b;\n```",
  researcher: (prompt) =>
    `The filing reports net sales [${/Passage \[(\d+)/.exec(prompt)?.[1] ?? 1}].`,
  planner(prompt, count) {
    if (!prompt.includes("Do not do the task yet")) return /issues/.test(prompt) ? CRITIQUE : LABEL;
    const step = (_: unknown, at: number): object => ({ task: `Part ${at}`, criterion: "Done" });
    return JSON.stringify({ steps: Array.from({ length: count }, step) });
  },
  agent(_, count, { messages }) {
    const index = messages.filter(({ role }) => role === "tool").length;
    const call = { name: "add", arguments: JSON.stringify({ a: index, b: 1 }) };
    return index < count
      ? { tool_calls: [{ index: 0, id: `call${index}`, function: call }] }
      : LABEL;
  },
};

/** Gives its URL. A name such as `agent-10` gives its script a count. */
export async function serveScript(): Promise<string> {
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST") return void response.writeHead(404).end();
    const request: Request = JSON.parse(await text(incoming));
    const [name = "", count] = request.model.split("-");
    const reply = SCRIPTS[name]?.(JSON.stringify(request.messages), Number(count), request);
    const choice =
      typeof reply === "string"
        ? { delta: { content: reply }, finish_reason: "stop" }
        : { delta: reply, finish_reason: "tool_calls" };
    const usage = { prompt_tokens: 100, completion_tokens: 10 };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify({ choices: [choice], usage })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address() as AddressInfo;
  return `http://127.0.0.1:${port}/v1`;
}
