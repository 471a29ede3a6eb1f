import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { isAlive, isOnThisMachine, thisProcess } from "../system/owner.js";
import { shownStore } from "./location.js";
import { POSTGRES_MIGRATIONS } from "./postgres-migrations.js";
import { urlsToTry, wantsOtherEncryption } from "./postgres-url.js";
import { QUEUE_SCHEMA } from "./queue-names.js";
import { get, given, run, type Sql, type Work } from "./sql.js";

const POOL_SIZE = 8;
/** Long enough for a restart or a failover. */
export const OUTAGE_MS = 60_000;
/** How long to retry the first connection, when a wrong URL is likelier than an outage. */
const OPENING_MS = 3000;
/** A paused process loses its locks after this. */
const IDLE_TRANSACTION_MS = 10_000;
/** "Rflx", the key of the advisory lock under which the schema changes. */
const MIGRATION_LOCK = 0x52666c78;

const TABLES = POSTGRES_MIGRATIONS.join("\n").match(/(?<=CREATE TABLE )\w+/g) ?? [];
const TABLE_IN_QUERY = new RegExp(
  String.raw`\b(FROM|INTO|UPDATE|JOIN)\s+(${TABLES.join("|")})\b`,
  "g",
);

/**
 * A shared query as Postgres takes it. Tables get their schema here and not from `search_path`,
 * as a transaction pooler hands a session's settings on to its other clients.
 */
function inDialect(sql: string): string {
  let place = 0;
  return sql.replace(TABLE_IN_QUERY, "$1 reflexion.$2").replace(/\?/g, () => `$${++place}`);
}

/** How a process's connections show in pg_stat_activity. */
const applicationOf = (owner: string): string => `reflexion ${hash(owner)}`;

/** A lost connection, a server that is starting, stopping or full, or a deadlock. */
function isTransient(error: unknown): boolean {
  if (error instanceof pg.DatabaseError)
    return /^(08|57P0|53300|40001|40P01|25P03)/.test(error.code ?? "");
  return (
    !(error instanceof ReflexionError) &&
    !messageOf(error).includes("does not support SSL") &&
    /ECONN|EPIPE|ETIMEDOUT|EAI_AGAIN|UNREACH|connect/i.test(
      `${(error as NodeJS.ErrnoException).code} ${messageOf(error)}`,
    )
  );
}

/** Tries again through an outage, so `work` must be safe to repeat. */
export async function throughOutage<T>(work: () => Promise<T>, patienceMs = OUTAGE_MS): Promise<T> {
  let failedAt: number | undefined;
  for (let waitMs = 50; ; waitMs = Math.min(2 * waitMs, 1000)) {
    try {
      return await work();
    } catch (error) {
      failedAt ??= Date.now();
      const isStarting = (error as pg.DatabaseError).code === "57P03";
      if (!isTransient(error) || Date.now() - failedAt > (isStarting ? OUTAGE_MS : patienceMs))
        throw error;
      await sleep(waitMs * (0.5 + Math.random()));
    }
  }
}

/** A pool that has connected once, by the kind of connection that the server takes. */
export async function connectionPool(url: string, size = POOL_SIZE): Promise<pg.Pool> {
  const urls = urlsToTry(url);
  for (;;) {
    const pool = poolFor(urls.shift() as string, size);
    try {
      await throughOutage(async () => (await pool.connect()).release(), OPENING_MS);
      return pool;
    } catch (error) {
      await pool.end();
      if (urls.length === 0 || !wantsOtherEncryption(error)) throw error;
    }
  }
}

function poolFor(url: string, size: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: applicationOf(thisProcess()),
    max: size,
    // Other machines take an open connection as proof that this process is alive.
    idleTimeoutMillis: 0,
    allowExitOnIdle: true,
    keepAlive: true,
    connectionTimeoutMillis: 15_000,
    query_timeout: OUTAGE_MS,
    types: {
      getTypeParser: (oid, format) =>
        oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format as "text"),
    },
  });
  // A broken connection also fails its next query, which is where that is dealt with.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

function* migrate(shown: string): Work<void> {
  yield* get("SELECT pg_advisory_xact_lock(?)", MIGRATION_LOCK);
  yield* run("SET LOCAL search_path = reflexion");
  const found = yield* get<{ schema: unknown; format: unknown }>(
    "SELECT to_regnamespace('reflexion') AS schema, to_regclass('reflexion.format') AS format",
  );
  if (!found?.schema) yield* run("CREATE SCHEMA reflexion");
  if (!found?.format)
    yield* run("CREATE TABLE format (version integer NOT NULL); INSERT INTO format VALUES (0)");
  const { version = 0 } = (yield* get<{ version: number }>("SELECT version FROM format")) ?? {};
  const latest = POSTGRES_MIGRATIONS.length;
  if (version > latest)
    throw usageError(
      `The store ${shown} has format ${version}, and this release reads up to ${latest}. Upgrade reflexion-ts.`,
    );
  for (const migration of POSTGRES_MIGRATIONS.slice(version)) yield* run(migration);
  if (version < latest) yield* run("UPDATE format SET version = ?", latest);
}

function cannotOpen(url: string, error: unknown): Error {
  if (error instanceof ReflexionError) return error;
  const { message, code = "" } = error as NodeJS.ErrnoException;
  const remedy = /CERT|UNABLE_TO_VERIFY/.test(code)
    ? "Add sslrootcert=FILE to the URL, with the certificate of the server's authority"
    : "Check the URL, and that the server is up";
  return usageError(
    `The store ${shownStore(url)} cannot be opened: ${message || code}. ${remedy}.`,
  );
}

export async function openPostgres(url: string): Promise<Sql & { close(): Promise<void> }> {
  const pool = await connectionPool(url).catch((error: unknown) => {
    throw cannotOpen(url, error);
  });

  const drive = async <T>(work: Work<T>, atomic: boolean): Promise<T> => {
    const client = await pool.connect();
    try {
      if (atomic)
        await client.query(
          `BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}`,
        );
      let step = work.next();
      while (!step.done) {
        const { sql, values, returnsRows } = step.value;
        const { rows, rowCount } = await client.query(inDialect(sql), values);
        step = work.next(returnsRows ? rows : rowCount);
      }
      if (atomic) await client.query("COMMIT");
      client.release();
      return step.value;
    } catch (error) {
      if (/read timeout/.test(messageOf(error))) {
        client.release(true);
        throw error;
      }
      await client.query("ROLLBACK").then(
        () => client.release(),
        () => client.release(true),
      );
      throw error;
    }
  };

  try {
    await throughOutage(() => drive(migrate(shownStore(url)), true), OPENING_MS);
  } catch (error) {
    await pool.end();
    throw cannotOpen(url, error);
  }
  return {
    perform: (work) => throughOutage(() => drive(work(), false)),
    transaction: (work) => throughOutage(() => drive(work(), true)),
    compact: async () => {}, // its own vacuum reuses the space
    *queueTables() {
      const found = yield* get<{ job: unknown }>(
        `SELECT to_regclass('${QUEUE_SCHEMA}.job') AS job`,
      );
      return found?.job ? [`${QUEUE_SCHEMA}.job`, `${QUEUE_SCHEMA}.archive`] : [];
    },
    forgetDocuments: () => given(0),
    *isAlive(owner) {
      if (isOnThisMachine(owner)) return isAlive(owner);
      const sql = "SELECT 1 FROM pg_stat_activity WHERE application_name = ?";
      return (yield* get(sql, applicationOf(owner))) !== undefined;
    },
    lock: "FOR NO KEY UPDATE",
    numbers: "SELECT json_array_elements_text(?::json)::bigint",
    close: async () => (pool.ending ? undefined : pool.end()),
  };
}
