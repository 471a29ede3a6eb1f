// A run as the table `runs` has it.
import { decode } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import { unpacker } from "./blobs.js";
import { all, get, type Sql, type Work } from "./sql.js";
import { upgradeEvent } from "./upgrade/events.js";
import { upgradeMetadata } from "./upgrade/metadata.js";

export interface RunRow {
  n: number;
  id: string;
  title: string;
  started_at: number;
  owner: string | null;
  /** Raised at each claim, which shuts out an earlier owner that wakes up. */
  epoch: number;
  lease: number;
  outcome: string | null;
  identity: string;
  metadata: string;
  scope: string;
  is_scope_known: number;
}

export const rowOf = (runId: string, lock = ""): Work<RunRow | undefined> =>
  get(`SELECT * FROM runs WHERE id = ? ${lock}`, runId);

export function* contentOf(
  row: RunRow,
): Work<{ events: RunEvent[]; lastSeq: number; metadata: unknown }> {
  const sql = "SELECT seq, event FROM events WHERE run = ? ORDER BY seq";
  const rows = yield* all<{ seq: number; event: string }>(sql, row.n);
  const unpack = yield* unpacker(row.n);
  const run = { metadata: unpack(row.metadata), identity: decode<never>(row.identity) };
  return {
    events: rows.map(({ event }) => upgradeEvent(unpack(event), run)),
    lastSeq: rows.at(-1)?.seq ?? 0,
    metadata: upgradeMetadata(run.metadata),
  };
}

export function* isRunning(db: Sql, { owner }: RunRow): Work<boolean> {
  return owner !== null && (yield* db.isAlive(owner));
}

export function* refuseIfRunning(db: Sql, row: RunRow): Work<void> {
  if (!(yield* isRunning(db, row))) return;
  const [pid, , host] = `${row.owner}`.split(" ");
  throw usageError(
    `Run ${row.id} is running in process ${pid} on ${host}. Wait for it to end, or stop it.`,
  );
}
