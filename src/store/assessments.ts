// A row for each run under `maxError`. It is drawn from the run's journal, in the same transaction.
import { ASSESSMENT, type Assessment, keyOf, type Ruling } from "../core/assessment.js";
import { tokensOf } from "../core/budget.js";
import type { EventOf, RunEvent } from "../core/events.js";
import { type Decision, isAnswer } from "../core/review.js";
import type { AssessmentStore, WithAssessment } from "./assessment-store.js";
import { conditionFor } from "./run-filter.js";
import { all, get, run, type Sql, type Work } from "./sql.js";

const RUNS_PER_VERSION = 50;
/** Of a run that waits for `approval`, which holds up someone's work. */
const APPROVAL_URGENCY = 1.5;

/**
 * Audits come first, as the promise rests on them. Until it is earned, any review serves, and the
 * order of arrival keeps them a fair sample. After that, the least sure teach most.
 */
function urgencyOf({ route, confidence = 0 }: Partial<Assessment>): number {
  return route === "audit"
    ? 2
    : route === "unearned"
      ? 1
      : route === "low"
        ? 1 - confidence
        : 0.999;
}

const isAssessment = (event: RunEvent): event is EventOf<"effect"> & { value: Assessment } =>
  event.type === "effect" && event.kind === ASSESSMENT;

/** Whether `saveAssessments` reads it. */
export const bearsOnAssessment = (event: RunEvent): boolean =>
  event.type === "run-start" || event.type === "run-end" || isAssessment(event) || isAnswer(event);

function rulingOf(decision: Decision, drafted: string | undefined): Ruling {
  if (decision.decision === "reject") return { isRight: false };
  const key = decision.decision === "accept" ? drafted : keyOf(decision.output);
  return { isRight: key === drafted, key };
}

/** For the run numbered `n` and those nested in it. It may be repeated. */
export function* saveAssessments(
  n: number,
  scope: string,
  events: readonly RunEvent[],
): Work<void> {
  const starts = events.filter((event) => event.type === "run-start");
  for (const start of new Map(starts.map((each) => [each.runId, each])).values()) {
    if (start.maxError === undefined || start.isMeasurement) continue;
    const own = events.filter(({ runId }) => runId === start.runId);
    const { result } = own.findLast((event) => event.type === "run-end") ?? {};
    if (!result) continue;
    const last = own.findLast(isAssessment);
    // One that asked for another opinion has decided nothing.
    const assessed = last && !Object(last.value).next ? last : undefined;
    const { doubt: _doubt, ...assessment }: Partial<Assessment> = assessed?.value ?? {};
    const answer = own.filter(isAnswer).find(({ trial }) => trial === (assessed?.trial ?? trial));
    const ruling = answer && rulingOf(answer.value, assessment.candidates?.at(-1)?.key);
    const { calls, usd } = result.usage;
    const { setUp = "", route = "", candidates = [] } = assessment;
    const body = {
      ...assessment,
      candidates: undefined,
      calls,
      tokens: tokensOf(result.usage),
      usd,
      ruling,
    };
    // A run that the model or the budget has stopped is resumed, and not reviewed.
    const isFailed =
      ["max-trials", "stalled", "gave-up"].includes(result.stopReason) ||
      result.errorCode === "unreadable";
    const isAnswered = events.findLast(bearsOnAssessment)?.type === "effect";
    const isOpen = result.stopReason === "waiting" || (isFailed && !start.parentId && !ruling);
    yield* run(
      `INSERT INTO assessments (run, path, scope, program, set_up, route, at, urgency, ruled, body, candidates)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT (coalesce(max(ruled), 0) + 1) * ? FROM assessments WHERE set_up = ?), ?, ?)
       ON CONFLICT (run, path) DO UPDATE SET set_up = excluded.set_up, route = excluded.route, urgency = excluded.urgency,
         ruled = excluded.ruled, body = excluded.body, candidates = excluded.candidates`,
      ...[n, start.key, start.scope ?? scope, start.program ?? "", setUp, route, start.at],
      isOpen && !isAnswered ? urgencyOf(assessment) : null,
      ...[Number(ruling !== undefined), setUp, JSON.stringify(body), JSON.stringify(candidates)],
    );
  }
}

type Row = {
  n: number;
  at: number;
  scope: string;
  program: string;
  urgency: number | null;
  body: string;
  candidates?: string;
};

const COLUMNS = "n, at, scope, program, urgency, body";

const toAssessed = ({ n, at, scope, program, urgency, body, candidates }: Row): WithAssessment => ({
  ...JSON.parse(body),
  ...{ number: n, at, scope, isOpen: urgency !== null },
  ...(program && { program }),
  ...(candidates && { candidates: JSON.parse(candidates) }),
});

export function assessmentStore(db: Sql): AssessmentStore {
  function* latest(condition: string, setUp: string, count: number): Work<WithAssessment[]> {
    const sql = `SELECT ${COLUMNS}, candidates FROM assessments WHERE set_up = ? ${condition} DESC LIMIT ?`;
    return (yield* all<Row>(sql, setUp, count)).map(toAssessed).sort((a, b) => a.number - b.number);
  }
  return {
    async version(setUp) {
      const most = (column: string): string =>
        `(SELECT max(${column}) FROM assessments WHERE set_up = ?) AS ${column}`;
      const row = await db.perform(() =>
        get<{ ruled: number | null; n: number | null }>(
          `SELECT ${most("ruled")}, ${most("n")}`,
          setUp,
          setUp,
        ),
      );
      return `${row?.ruled} ${Math.floor((row?.n ?? 0) / RUNS_PER_VERSION)}`;
    },

    history: (setUp, { reviews, tasks }) =>
      db.perform(function* () {
        return {
          reviewed: yield* latest(
            "AND ruled > 0 AND route <> 'passed' ORDER BY ruled",
            setUp,
            reviews,
          ),
          recent: yield* latest("ORDER BY n", setUp, tasks),
        };
      }),

    async list({
      scope = null,
      program = null,
    }: {
      scope?: string | null;
      program?: string | null;
    }) {
      const sql = `SELECT ${COLUMNS} FROM assessments WHERE scope = coalesce(?, scope) AND program = coalesce(?, program) ORDER BY n`;
      return (await db.perform(() => all<Row>(sql, scope, program))).map(toAssessed);
    },

    async waiting({ program, ...filter }) {
      const [condition, ...values] = conditionFor(filter);
      const sql = `SELECT id FROM (SELECT n, id, outcome FROM runs WHERE ${condition}) AS own
        LEFT JOIN (SELECT run, max(urgency) AS urgency FROM assessments WHERE urgency IS NOT NULL GROUP BY run) AS due ON run = n
        WHERE (urgency IS NOT NULL OR outcome LIKE '%"stopReason":"waiting"%') 
          AND outcome NOT LIKE '%"isAnswered"%' AND outcome NOT LIKE '%"isSentBack"%'
          AND NOT EXISTS (SELECT 1 FROM assessments AS other WHERE other.run = own.n AND path = 'start' AND program <> coalesce(?, program))
        ORDER BY coalesce(urgency, ${APPROVAL_URGENCY}) DESC, n`;
      const rows = await db.perform(() => all<{ id: string }>(sql, ...values, program ?? null));
      return rows.map(({ id }) => id);
    },
  };
}
