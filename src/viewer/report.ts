import { toJson } from "../core/text.js";
import type { Store } from "../store/store.js";
import { QUESTIONS } from "./data.js";
import { pageDocument } from "./document.js";
import { type Answers, addressOf, type Snapshot } from "./protocol.js";

/** Past this, a bench's further runs are left out, and its page says so. */
const MAX_RUN_CHARS = 50 * 1024 * 1024;

const FOR_REPORT = { isReport: true };

/** Its id, and those of the runs that its page leads to. */
function idsIn(report: Answers["bench"]): [string, string[]] {
  if ("evalId" in report) return [report.evalId, report.rows.map(({ runId }) => runId)];
  if ("benchId" in report) return [report.benchId, report.results.map(({ runId }) => runId)];
  const changes = report.candidates.flatMap((each) => each.changes ?? []);
  return [report.learnId, changes.flatMap(({ before, after }) => [before.runId, after.runId])];
}

export async function benchPage(store: Store, report: Answers["bench"]): Promise<string> {
  const [benchId, runIds] = idsIn(report);
  const answers: Snapshot["answers"] = { [addressOf("bench", { id: benchId })]: report };
  let size = 0;
  for (const id of new Set(runIds)) {
    const run = await QUESTIONS.run(store, new URLSearchParams({ id }), FOR_REPORT);
    size += toJson(run).length;
    if (size > MAX_RUN_CHARS) break;
    answers[addressOf("run", { id })] = run;
  }
  return pageDocument({ home: { kind: "bench", id: benchId }, answers });
}

/** A run or a bench as one self-contained page; undefined if the store has neither. */
export async function reportPage(store: Store, id: string): Promise<string | undefined> {
  const query = new URLSearchParams({ id });
  const run = await QUESTIONS.run(store, query, FOR_REPORT);
  if (run) {
    const answers: Snapshot["answers"] = { [addressOf("run", { id })]: run };
    // Only its bench knows whether the output was right.
    const report = await QUESTIONS.bench(
      store,
      new URLSearchParams({ id: run.benchId ?? "" }),
      FOR_REPORT,
    );
    if (report && "results" in report) {
      const results = report.results.filter(({ runId }) => runId === id);
      answers[addressOf("bench", { id: run.benchId })] = { solvedBy: report.solvedBy, results };
    }
    return pageDocument({ home: { kind: "run", id }, answers });
  }
  const bench = await QUESTIONS.bench(store, query, FOR_REPORT);
  return bench && benchPage(store, bench);
}
