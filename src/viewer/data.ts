import type { RunEvent } from "../core/events.js";
import { omit } from "../core/options.js";
import { exampleBook } from "../memory/examples/book.js";
import { lessonBook } from "../memory/lessons/book.js";
import { withSummaries } from "../present/effects.js";
import { describeTask } from "../prompts/chat.js";
import type { RunQuery, Store } from "../store/store.js";
import { learningCurves } from "./learning.js";
import { type Answers, type Kind, PAGE_SIZE, type RunData } from "./protocol.js";

const ENDED = { aborted: false, waiting: false };
const FILTERS = new Map<string | null, RunQuery>([
  ["passed", { status: "passed" }],
  ["failed", { status: "failed", stopReasons: ENDED }],
  ["unjudged", { status: "unjudged", stopReasons: ENDED }],
  ["waiting", { stopReasons: { waiting: true } }],
  ["interrupted", { stopReasons: { aborted: true } }],
  ["running", { status: "running" }],
  ["killed", { status: "killed" }],
]);

/** The page names files and does not show them, so their bytes, which are in every prompt, stay here. */
function withoutFiles(event: RunEvent): RunEvent {
  if (event.type === "run-start")
    return { ...omit(event, "documents"), task: describeTask(event.task) };
  if (event.type !== "model-call") return event;
  const messages = event.request.messages.map((message) => omit(message, "attachments"));
  return { ...event, request: { ...event.request, messages } };
}

/** Without its metadata, which is the caller's own and may hold anything. */
async function runData(store: Store, runId: string): Promise<RunData | undefined> {
  const run = await store.runs.get(runId);
  if (!run) return undefined;
  const { metadata, ...shown } = run;
  const { benchId, strategy, command } = (metadata ?? {}) as Record<string, unknown>;
  return {
    ...shown,
    isCommand: typeof command === "string",
    events: withSummaries(run.events.map(withoutFiles)),
    ...(typeof benchId === "string" && typeof strategy === "string" && { benchId }),
  };
}

/** All that the page can ask, and all of it only reads. Undefined means that there is no such thing. */
export const QUESTIONS: {
  [K in Kind]: (store: Store, query: URLSearchParams) => Promise<Answers[K] | undefined>;
} = {
  runs(store, query) {
    return store.runs.list({
      limit: PAGE_SIZE + 1,
      search: query.get("search") ?? "",
      ...FILTERS.get(query.get("status")),
      before: query.get("before") ?? undefined,
    });
  },
  run: (store, query) => runData(store, query.get("id") ?? ""),
  lessons: (store) => lessonBook(store).list(),
  examples: (store) => exampleBook(store).list(),
  benches: (store) => store.benches.list(),
  bench: (store, query) =>
    store.benches.get(query.get("id") ?? "") as Promise<Answers["bench"] | undefined>,
  learning: learningCurves,
};
