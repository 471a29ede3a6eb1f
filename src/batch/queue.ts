import PgBoss from "pg-boss";
import { decode, encode } from "../core/codec.js";
import { connectionPool, throughOutage } from "../store/postgres.js";
import { jobIdOf, QUEUE_SCHEMA as SCHEMA } from "../store/queue-names.js";

const NAME = "tasks";
const EXPIRY_CHECK_SECONDS = 2;
const ASKS_PER_WAIT = 30;

/** A task is set aside once this many workers have died or stalled while running it. */
export const MAX_LOSSES = 4;

export interface Delivery<Payload> {
  id: string;
  payload: Payload;
  /** How many workers died or stalled while running it. */
  losses: number;
  /** When it was handed out, by the database's clock. */
  lease: number;
  leaseSeconds: number;
}

type JobState<Payload, Outcome> =
  | { state: "missing" }
  | { state: "waiting" | "set-aside"; payload: Payload }
  | { state: "done"; payload: Payload; outcome: Outcome };

/** Our use of pg-boss. A job's id comes from its run's, so a task is never queued twice. */
export interface Queue<Payload, Outcome> {
  put(jobs: readonly { runId: string; payload: Payload }[], leaseSeconds: number): Promise<void>;
  stateOf(runId: string): Promise<JobState<Payload, Outcome>>;
  /** Unless a worker has it. */
  forget(runId: string): Promise<void>;
  /** Ends those that no worker has with an outcome, and says how many there were. */
  cancel(runIds: readonly string[], outcome: Outcome): Promise<number>;
  /** Resolves once the database has been gone or silent for this long. */
  whenLost(ms: number): Promise<void>;
  take(): Promise<Delivery<Payload> | undefined>;
  /** Starts its lease again. False if it has gone to another worker. */
  renew(delivery: Delivery<Payload>): Promise<boolean>;
  complete(delivery: Delivery<Payload>, outcome: Outcome): Promise<void>;
  close(): Promise<void>;
}

/** A value encoded as a string, since `jsonb` refuses a NUL. */
interface Packed {
  json: string;
}

export async function openQueue<Payload, Outcome>(url: string): Promise<Queue<Payload, Outcome>> {
  const pool = await connectionPool(url, 4);
  const query = (text: string, values?: unknown[]): Promise<{ rows: unknown[] }> =>
    throughOutage(async () => {
      const results = [await pool.query(text, values)].flat();
      return results.findLast(({ rows }) => rows.length > 0) ?? { rows: [] };
    });
  const boss = new PgBoss({
    db: { executeSql: query },
    schema: SCHEMA,
    schedule: false,
    maintenanceIntervalSeconds: EXPIRY_CHECK_SECONDS,
  });
  boss.on("error", () => {}); // from its maintenance, which it retries
  await boss.start();
  // Two processes that start together may both try to make it.
  await boss.createQueue(NAME).catch(() => boss.createQueue(NAME));

  // pg-boss 10 has no heartbeat: a job expires a fixed time after `started_on`.
  const renew = async ({ id, losses }: Delivery<Payload>): Promise<boolean> => {
    const sql = `UPDATE ${SCHEMA}.job SET started_on = now() WHERE name = $1 AND id = $2 AND state = 'active' AND retry_count = $3 RETURNING id`;
    return (await query(sql, [NAME, id, losses])).rows.length > 0;
  };

  return {
    renew,
    async put(jobs, expireInSeconds) {
      if (jobs.length === 0) return;
      await boss.insert(
        jobs.map(({ runId, payload }) => ({
          name: NAME,
          id: jobIdOf(runId),
          data: { json: encode(payload) },
          expireInSeconds,
          retryLimit: MAX_LOSSES - 1,
        })),
      );
    },
    async stateOf(runId) {
      const job = await boss.getJobById(NAME, jobIdOf(runId));
      if (!job) return { state: "missing" };
      const payload = decode<Payload>((job.data as Packed).json);
      if (job.state === "completed")
        return { state: "done", payload, outcome: decode((job.output as Packed).json) };
      const isSetAside = job.state === "failed" || job.state === "cancelled";
      return { state: isSetAside ? "set-aside" : "waiting", payload };
    },
    async forget(runId) {
      const sql = `DELETE FROM ${SCHEMA}.job WHERE name = $1 AND id = $2 AND state IN ('created', 'completed')`;
      await query(sql, [NAME, jobIdOf(runId)]);
    },
    async cancel(runIds, outcome) {
      const sql = `UPDATE ${SCHEMA}.job SET state = 'completed', completed_on = now(), output = $3
        WHERE name = $1 AND id = ANY($2::uuid[]) AND state < 'active' RETURNING id`;
      return (await query(sql, [NAME, runIds.map(jobIdOf), { json: encode(outcome) }])).rows.length;
    },
    whenLost: (ms) =>
      new Promise((resolve) => {
        const deadline = setTimeout(resolve, ms).unref();
        const ask = (): unknown =>
          pool.ending ||
          pool.query("SELECT 1").then(
            () => deadline.refresh(),
            () => {},
          );
        setInterval(ask, ms / ASKS_PER_WAIT).unref();
      }),
    async take() {
      const [job] = await boss.fetch<Packed>(NAME, {
        batchSize: 1,
        includeMetadata: true,
        priority: false,
      });
      if (!job) return undefined;
      const { id, data, retryCount: losses, startedOn, expireInSeconds } = job;
      return {
        id,
        payload: decode(data.json),
        losses,
        lease: startedOn.getTime(),
        leaseSeconds: Number(expireInSeconds),
      };
    },
    async complete(delivery, outcome) {
      if (await renew(delivery)) await boss.complete(NAME, delivery.id, { json: encode(outcome) });
    },
    async close() {
      await boss.stop({ graceful: false, wait: true });
      await pool.end();
    },
  };
}
