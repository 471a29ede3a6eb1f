// Chat completions for every contender: scores of 4, 6 and 9, so that a run is 8 calls. The actor
// improves only when the last lesson is in its prompt. The path starts with the latency in ms.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const SCORES = [4, 6, 9];
const STREAMED_PIECES = 20;
const BODY = "The quick brown fox jumps over the lazy dog. ".repeat(20);
const FEEDBACK = "The second paragraph gives no figures, and the ending repeats the start.";

const highest = (prompt: string, mark: string): number =>
  Math.max(
    0,
    ...Array.from(prompt.matchAll(new RegExp(`${mark}-(\\d)`, "g")), ([, n]) => Number(n)),
  );

function replyTo(role: string, prompt: string): string {
  const isAx = /Final Answer|<output_fields>/.test(prompt);
  const draft = highest(prompt, "ANSWER");
  if (role === "actor")
    return `${isAx ? "Final Answer: " : ""}ANSWER-${highest(prompt, "LESSON") + 1} ${BODY}`;
  const lesson = `LESSON-${draft}: add figures, and cut the repeated ending.`;
  if (role === "reflector")
    return isAx
      ? `Summary: Too vague.\nAdvice: ${JSON.stringify({ "root::instruction": lesson })}`
      : lesson;
  const score = SCORES[draft - 1];
  const feedback = `${FEEDBACK} (${draft})`;
  if (isAx) return `Score: ${score}\nFeedback: ${feedback}`;
  return JSON.stringify(
    prompt.includes("severity") ? { issues: [{ problem: feedback }], score } : { score, feedback },
  );
}

let seen = { calls: 0, promptBytes: 0, firstAt: 0 };
const server = createServer(async (request, response) => {
  seen.firstAt ||= performance.timeOrigin + performance.now();
  const { model, messages, stream } = JSON.parse(await text(request));
  const prompt = JSON.stringify(messages);
  seen.calls++;
  seen.promptBytes += Buffer.byteLength(prompt);
  const content = replyTo(model, prompt);
  const usage = { prompt_tokens: 100, completion_tokens: 50, total_tokens: 150 };
  const common = { id: "1", created: 1, model };
  const respond = (): void => {
    response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
    if (!stream) {
      const choices = [
        { index: 0, message: { role: "assistant", content }, finish_reason: "stop" },
      ];
      return void response.end(
        JSON.stringify({ ...common, object: "chat.completion", choices, usage }),
      );
    }
    const pieces =
      content.match(new RegExp(`[^]{1,${Math.ceil(content.length / STREAMED_PIECES)}}`, "g")) ?? [];
    const chunks = [
      ...pieces.map((piece) => ({ ...common, choices: [{ index: 0, delta: { content: piece } }] })),
      { ...common, choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage },
    ];
    response.end(
      `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`,
    );
  };
  const latencyMs = Number(request.url?.split("/")[1]);
  if (latencyMs) setTimeout(respond, latencyMs);
  else respond();
});
server.keepAliveTimeout = 120_000;
server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
process.on("message", () => {
  process.send?.(seen);
  seen = { calls: 0, promptBytes: 0, firstAt: 0 };
});
