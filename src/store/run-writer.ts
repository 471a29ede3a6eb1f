import { type Spending, tokensOf } from "../core/budget.js";
import { encode } from "../core/codec.js";
import { ReflexionError } from "../core/errors.js";
import { type EventOf, type RunEvent, usageIn } from "../core/events.js";
import type { Result } from "../core/result.js";
import { bearsOnAssessment, saveAssessments } from "./assessments.js";
import { type Packed, saveBlobs } from "./blobs.js";
import { get, run, type Sql, type Work } from "./sql.js";
import type { ClaimedRun, RunClaim, RunSummary } from "./store.js";

export type RunOutcome = Pick<
  RunSummary,
  | "status"
  | "stopReason"
  | "score"
  | "trials"
  | "usage"
  | "review"
  | "hasMemory"
  | "isAnswered"
  | "isSentBack"
>;

/** Adds to what the runs that share a budget have spent, in whichever process, and gives the total. */
export function* charge(
  ledgerId: string,
  scope: string,
  tokens: number,
  usd: number,
): Work<Spending> {
  const sql = `INSERT INTO ledgers VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET tokens = ledgers.tokens + excluded.tokens, usd = ledgers.usd + excluded.usd
    RETURNING tokens, usd`;
  return (yield* get<Spending>(sql, ledgerId, tokens, usd, scope)) as Spending;
}

export function outcomeOf(result: Result<unknown>): RunOutcome {
  const { status, stopReason, score, trials, usage, review } = result;
  return { status, stopReason, score, trials: trials.length, usage, ...(review && { review }) };
}

const isRecall = ({ type, parentId }: RunEvent): boolean =>
  type === "lessons-recalled" && !parentId;

/** Appends events until another process claims the run, which changes its epoch. */
export function runWriter(
  db: Sql,
  {
    n,
    epoch,
    lastSeq,
    past,
  }: { n: number; epoch: number; lastSeq: number; past: readonly RunEvent[] },
  pack: (value: unknown) => Packed,
  { ledger, scope, metadata }: RunClaim,
): Omit<ClaimedRun, "past"> {
  // An upsert, so that a write can be repeated after a lost connection.
  const sql = `INSERT INTO events (run, seq, event) SELECT n, ?, ? FROM runs WHERE n = ? AND epoch = ? ${db.lock}
    ON CONFLICT (run, seq) DO UPDATE SET event = excluded.event`;
  let seq = lastSeq;
  let ended = false;
  const saved = new Set<string>();
  let hasMemory = past.some(isRecall);
  let start: EventOf<"run-start"> | undefined;
  const assessed = past.filter(bearsOnAssessment);
  const marksOf = ({ stopReason }: Result<unknown>): Partial<RunOutcome> => {
    const isApart =
      start?.isMeasurement || start?.maxError !== undefined || "benchId" in Object(metadata);
    return {
      ...(hasMemory && !isApart && { hasMemory }),
      ...(start?.job === "hook" && stopReason === "waiting" && { isSentBack: true }),
    };
  };
  return {
    async append(event) {
      if (event.type === "run-start" && !event.parentId) start = event;
      hasMemory ||= isRecall(event);
      if (bearsOnAssessment(event)) assessed.push(event);
      const place = ++seq;
      const { json, blobs } = pack(event);
      const unsaved = [...blobs].filter(([hash]) => !saved.has(hash));
      const usage = ledger && usageIn(event);
      const result = event.type === "run-end" && !event.parentId ? event.result : undefined;
      function* write(): Work<Spending | undefined> {
        if ((yield* run(sql, place, json, n, epoch)) === 0)
          throw new ReflexionError(
            "journal",
            "another process has taken over or removed this run.",
          );
        yield* saveBlobs(n, unsaved);
        if (result)
          yield* run(
            "UPDATE runs SET outcome = ?, owner = NULL WHERE n = ?",
            encode({ ...outcomeOf(result), ...marksOf(result) }),
            n,
          );
        if (result) yield* saveAssessments(n, scope, assessed);
        return usage && (yield* charge(ledger.id, scope, tokensOf(usage), usage.usd ?? 0));
      }
      const isOneStatement = unsaved.length === 0 && !usage && !result;
      const total = await (isOneStatement ? db.perform(write) : db.transaction(write));
      if (total) ledger?.onTotal(total);
      for (const [hash] of unsaved) saved.add(hash);
      ended ||= result !== undefined;
    },
    async release() {
      if (!ended)
        await db.perform(() =>
          run("UPDATE runs SET owner = NULL WHERE n = ? AND epoch = ?", n, epoch),
        );
    },
  };
}
