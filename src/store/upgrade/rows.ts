// What the migrations' SQL cannot do. It is done once, in parts, and goes on after a kill.
import { decode, encode } from "../../core/codec.js";
import type { RunEvent } from "../../core/events.js";
import { DEFAULT_SCOPE } from "../../core/scope.js";
import { unpacker } from "../blobs.js";
import { tick } from "../lesson-queries.js";
import { saveWords } from "../run-words.js";
import { all, get, run, type Sql, type Work } from "../sql.js";
import { ANY_PART } from "./identity.js";
import type { CommandMetadata } from "./metadata.js";

interface Row {
  n: number;
  id: string;
  outcome: string | null;
  identity: string;
  metadata: string;
}

/**
 * Gives a run its words and its scope. Until 62d9fed, a run had a scope only through its memory or
 * its flags. Any other counts as the default scope's, until a call with all its settings claims it.
 */
function* upgradeRun({ n, id, outcome, identity, metadata }: Row): Work<void> {
  const sql = "SELECT event FROM events WHERE run = ? ORDER BY seq LIMIT 1";
  const first = yield* get<{ event: string }>(sql, n);
  const unpack = yield* unpacker(n);
  const event = first && unpack<RunEvent>(first.event);
  const start = event?.type === "run-start" ? event : undefined;
  yield* saveWords(n, id, start?.task ?? "");

  const { scope: ofMemory, ...rest } = decode<{ scope?: string }>(outcome ?? "{}");
  const { flags, benchId } = Object(unpack(metadata)) as CommandMetadata & { benchId?: string };
  // A bench gave each strategy's lessons a scope, which was not that of its tasks.
  const scope = benchId ? undefined : (start?.scope ?? ofMemory ?? flags?.scope);
  yield* run(
    "UPDATE runs SET scope = ?, is_scope_known = ?, outcome = ?, identity = ? WHERE n = ?",
    `${scope ?? DEFAULT_SCOPE}`,
    Number(scope !== undefined),
    outcome && encode({ ...rest, ...(ofMemory && { hasMemory: true }) }),
    flags?.allowTestEdits === undefined
      ? identity
      : encode({ ...decode<object>(identity), critic: ANY_PART }),
    n,
  );
}

/** 493f240 gave the lessons of `fix` a scope for each repository, also in the repository's own store. */
function* mergeRepositoryScopes(): Work<void> {
  yield* run(
    `UPDATE lessons SET scope = ?, revision = ? WHERE scope LIKE 'repo:%' AND kind = 'lesson'
     AND NOT EXISTS (SELECT 1 FROM lessons AS other WHERE other.id = lessons.id AND other.n <> lessons.n)`,
    DEFAULT_SCOPE,
    yield* tick(),
  );
}

export async function upgradeRows(db: Sql, inRepository: boolean): Promise<void> {
  const pending = (lock = ""): Work<{ below: number } | undefined> =>
    get(`SELECT runs_below AS below FROM upgrade ${lock}`);
  while (await db.perform(pending)) {
    await db.transaction(function* () {
      const { below } = (yield* pending(db.lock)) ?? {};
      if (below === undefined) return;
      const sql = `SELECT n, id, outcome, identity, metadata FROM runs WHERE n < ? ORDER BY n DESC LIMIT 500 ${db.lock}`;
      const rows = yield* all<Row>(sql, below);
      for (const row of rows) yield* upgradeRun(row);
      const last = rows.at(-1);
      if (!last && inRepository) yield* mergeRepositoryScopes();
      yield* last ? run("UPDATE upgrade SET runs_below = ?", last.n) : run("DELETE FROM upgrade");
    });
  }
}
