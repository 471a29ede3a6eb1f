import { addUsage, NO_USAGE } from "../core/budget.js";
import { type RunEvent, usageIn } from "../core/events.js";
import { hash } from "../core/hash.js";
import { omit } from "../core/options.js";
import { plural, shellWord } from "../core/text.js";
import { withSummaries } from "../present/effects.js";
import { describeTask } from "../prompts/chat.js";
import { reviewReport } from "../review/report.js";
import { startOf } from "../store/finished-run.js";
import { defaultStore, shownStore } from "../store/location.js";
import type { RunQuery, RunSummary, Store } from "../store/store.js";
import { documentsIn, shownFiles } from "./files.js";
import { learningCurves } from "./learning.js";
import { memoryPage } from "./memory.js";
import { type Answers, type Kind, PAGE_SIZE, type RunData } from "./protocol.js";

export interface Setting {
  /** Of the store. */
  location?: string;
  memoryFile?: string;
  /** The answer goes into a report, which can ask for nothing more. */
  isReport?: boolean;
}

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

/** The bytes of a file are in every prompt, and the page asks for them once. */
function withoutFiles(event: RunEvent): RunEvent {
  if (event.type === "run-start")
    return { ...omit(event, "documents"), task: describeTask(event.task) };
  if (event.type !== "model-call") return event;
  const messages = event.request.messages.map((message) => omit(message, "attachments"));
  return { ...event, request: { ...event.request, messages } };
}

/** Without its metadata, which is the caller's own and may hold anything. */
async function runData(
  store: Store,
  runId: string,
  setting: Setting,
): Promise<RunData | undefined> {
  const run = await store.runs.get(runId);
  if (!run) return undefined;
  const { metadata, ...shown } = run;
  const { benchId, strategy, command } = (metadata ?? {}) as Record<string, unknown>;
  const { location = defaultStore(), isReport } = setting;
  const start = startOf(run);
  return {
    ...shown,
    isCommand: typeof command === "string",
    storeFlag: location === defaultStore() ? "" : ` --store ${shellWord(shownStore(location))}`,
    files: start ? shownFiles(runId, start, isReport) : [],
    events: withSummaries(run.events.map(withoutFiles)),
    ...(typeof benchId === "string" && typeof strategy === "string" && { benchId }),
  };
}

export async function fileOf(
  store: Store,
  query: URLSearchParams,
): Promise<{ mediaType: string; data: Uint8Array } | undefined> {
  const run = await store.runs.get(query.get("id") ?? "");
  const start = run?.events.findLast(({ key }) => key === query.get("start"));
  const { attachment } =
    (start?.type === "run-start" && documentsIn(start)[Number(query.get("at"))]) || {};
  const { mediaType = "", data } = attachment ?? {};
  // A caller may state any type, and one that can hold a script must not be served as ours.
  const isSafe = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(mediaType);
  return isSafe && data instanceof Uint8Array ? { mediaType, data } : undefined;
}

/** A run with no result has its cost only in its events. */
async function withUsage(store: Store, run: RunSummary): Promise<RunSummary> {
  if (run.usage) return run;
  const { events = [] } = (await store.runs.get(run.runId)) ?? {};
  return {
    ...run,
    usage: events.flatMap((event) => usageIn(event) ?? []).reduce(addUsage, NO_USAGE),
  };
}

function outcomeOf(
  report: Answers["bench"],
): Pick<Answers["benches"][number], "model" | "outcome"> {
  if ("evalId" in report)
    return { model: report.model, outcome: `${report.right} of ${report.total} right` };
  if ("learnId" in report)
    return {
      model: report.model,
      outcome: report.stopReason
        ? "stopped"
        : report.chosen
          ? `adopted ${report.chosen}`
          : "nothing adopted",
    };
  const [best] = report.strategies.toSorted((a, b) => b.solved - a.solved);
  return {
    model: report.model,
    outcome: best ? `${best.name} solved ${best.solved} of ${plural(best.total, "task")}` : "",
  };
}

/** By a report's id and time. One may be megabytes, and the list is asked for often. */
const outcomes = new Map<string, ReturnType<typeof outcomeOf>>();

/** All that the page can ask. Undefined means that there is no such thing. */
export const QUESTIONS: {
  [K in Kind]: (
    store: Store,
    query: URLSearchParams,
    setting: Setting,
  ) => Promise<Answers[K] | undefined>;
} = {
  async runs(store, query) {
    const runs = await store.runs.list({
      limit: PAGE_SIZE + 1,
      search: query.get("search") ?? "",
      ...FILTERS.get(query.get("status")),
      before: query.get("before") ?? undefined,
    });
    return Promise.all(runs.map((run) => withUsage(store, run)));
  },
  run: (store, query, setting) => runData(store, query.get("id") ?? "", setting),
  memory: (store, query, { memoryFile }) => memoryPage(store, query, memoryFile),
  async seenBy(store, query) {
    const runIds = await store.runs.quoting(query.get("scope") ?? "", [query.get("id") ?? ""]);
    const latest = await Promise.all(runIds.slice(-PAGE_SIZE).reverse().map(store.runs.get));
    return {
      total: runIds.length,
      runs: latest.flatMap((run) => (run ? omit(run, "events", "metadata") : [])),
    };
  },
  async benches(store) {
    const listed: Answers["benches"] = [];
    for (const bench of await store.benches.list()) {
      const key = `${bench.benchId} ${bench.savedAt}`;
      const report =
        !outcomes.has(key) &&
        ((await store.benches.get(bench.benchId)) as Answers["bench"] | undefined);
      if (report) outcomes.set(key, outcomeOf(report));
      listed.push({ ...bench, outcome: "", ...outcomes.get(key) });
    }
    return listed;
  },
  bench: (store, query) =>
    store.benches.get(query.get("id") ?? "") as Promise<Answers["bench"] | undefined>,
  learning: async (store) => ({
    programs: await reviewReport({ store }),
    scopes: await learningCurves(store),
  }),
  storeId: async (_store, _query, { location = "" }) =>
    hash([process.cwd(), shownStore(location)]).slice(0, 12),
};
