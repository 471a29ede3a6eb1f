// A web app that shows a run's progress, and holds each reply until a person approves it.
// It has no login: put yours in front of /review, as that is where a draft is let out.
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import {
  allOf,
  approval,
  type Critic,
  detectModel,
  openStore,
  progressResponse,
  review,
  stream,
} from "reflexion-ts";

const faultOf = (reply: string): string | undefined =>
  reply.length > 400 ? `Use at most 400 characters. This has ${reply.length}.` : undefined;
const short: Critic = ({ output }) =>
  !faultOf(output) || { passed: false, feedback: faultOf(output) };
const store = await openStore(process.env.REFLEXION_STORE ?? ".reflexion");
const options = {
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  baseUrl: process.env.REFLEXION_BASE_URL,
  instructions: "You answer the customers of a bicycle shop, in two or three sentences.",
  critic: allOf(short, approval()),
  budget: { trials: 5 },
  store,
};

interface Body {
  question: string;
  /** The page makes it, so that it can ask for the same run again after any break. */
  runId: string;
  trial?: number;
  accept?: boolean;
  reject?: string;
  correct?: string;
}

/** A page that was reloaded waits for the run that it had started. */
const underWay = new Map<string, Promise<void>>();

async function answer(request: IncomingMessage): Promise<Response> {
  if (request.method === "GET") {
    const page = readFileSync(new URL("page.html", import.meta.url));
    return new Response(page, { headers: { "content-type": "text/html; charset=utf-8" } });
  }
  // Another site's form cannot send this type.
  if (request.headers["content-type"] !== "application/json") throw new Error("Send JSON.");
  const { question, runId, trial, accept, reject, correct } = (await json(request)) as Body;
  const fault = correct === undefined ? undefined : faultOf(correct);
  if (fault) throw new Error(fault);
  await underWay.get(runId);
  if (request.url === "/review") await review(runId, { store, trial, accept, reject, correct });
  // With the id of a stored run, this goes on from its journal.
  const run = stream(question, { ...options, runId });
  const ended = run.result.then(({ message }) => console.error(message), console.error);
  underWay.set(
    runId,
    ended.finally(() => underWay.delete(runId)),
  );
  return progressResponse(run, { waitingDraft: true });
}

const server = createServer(async (request, response) => {
  const { status, headers, body } = await answer(request).catch(
    (error: Error) => new Response(error.message, { status: 400 }),
  );
  response.writeHead(status, Object.fromEntries(headers));
  await pipeline(body ?? [], response).catch(() => {}); // the page was closed
});
server.listen(Number(process.env.PORT ?? 4848), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`),
);
