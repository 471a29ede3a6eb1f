import { type Owner, ownerOf } from "../core/scope.js";
import type {
  Experiment,
  MemoryItem,
  MemoryRow,
  MemoryTable,
  StoredExample,
  StoredLesson,
} from "./lesson-store.js";
import { all, get, run, type Sql, type Work } from "./sql.js";

type Row = Omit<MemoryItem, "pinned"> & { n: number; wording: string; pinned: number };

/** For each kind of item, the fields of the column `wording`, which is a JSON list. */
const WORDING = {
  lesson: ["text", "pattern", "task"],
  example: ["output", "task", "steps", "documents", "mistake", "instructionsHash"],
} as const;

const COPIED = ["status", "source", "runId", "createdAt", "uses", "passes", "failures"] as const;

type Items = { lesson: StoredLesson; example: StoredExample };

/** Every writer locks the clock first, so revisions are committed in their order. */
function clock(lock = ""): Work<{ revision: number; removal: number }> {
  return get(`SELECT revision, removal FROM lesson_clock ${lock}`) as never;
}

export function* tick(): Work<number> {
  yield* run("UPDATE lesson_clock SET revision = revision + 1");
  return (yield* clock()).revision;
}

/** Within a transaction. */
export function* removeScopeItems(
  db: Sql,
  scope: string,
): Work<{ lessons: number; examples: number }> {
  yield* clock(db.lock);
  yield* run("UPDATE lesson_clock SET revision = revision + 1, removal = revision + 1");
  yield* run("DELETE FROM file_vectors WHERE scope = ?", scope);
  const remove = (kind: keyof Items): Work<number> =>
    run("DELETE FROM lessons WHERE scope = ? AND kind = ?", scope, kind);
  return { lessons: yield* remove("lesson"), examples: yield* remove("example") };
}

/** Lessons and examples share their tables, and each kind sees only its own rows. */
export function memoryTable<Kind extends keyof Items>(
  db: Sql,
  kind: Kind,
): MemoryTable<Items[Kind]> {
  const fields: readonly string[] = WORDING[kind];
  // Field by field, as a process reads every row of its owner, and a spread takes several times as long.
  const toRow = (row: Row): MemoryRow<Items[Kind]> => {
    const item: Record<string, unknown> = { id: row.id, scope: row.scope };
    if (row.program) item.program = row.program;
    const values: unknown[] = JSON.parse(row.wording);
    for (const [at, field] of fields.entries()) if (values[at] != null) item[field] = values[at];
    item.pinned = row.pinned === 1;
    for (const field of COPIED) item[field] = row[field];
    return { row: row.n, item: item as unknown as Items[Kind] };
  };
  return {
    async owners() {
      const sql = "SELECT DISTINCT scope, program FROM lessons WHERE kind = ?";
      const rows = await db.perform(() => all<Required<Owner>>(sql, kind));
      const key = ({ scope, program }: Owner): string => `${scope}\0${program}`;
      return rows.sort((a, b) => (key(a) < key(b) ? -1 : 1)).map(ownerOf);
    },

    changes: ({ scope, program = "" }, since) =>
      db.perform(function* () {
        // The clock is read first, so a write that lands meanwhile is at worst seen twice.
        const { revision, removal } = yield* clock();
        if (revision === since) return { revision, changed: [] };
        const changed = yield* all<Row>(
          `SELECT n, id, scope, program, wording, status, source, pinned, run_id AS "runId", created_at AS "createdAt",
                  uses, passes, failures
           FROM lessons WHERE scope = ? AND revision > ? AND kind = ? AND program = ?`,
          scope,
          since,
          kind,
          program,
        );
        const present =
          since > 0 && removal > since
            ? yield* all<{ n: number }>(
                "SELECT n FROM lessons WHERE scope = ? AND kind = ?",
                scope,
                kind,
              )
            : undefined;
        return {
          revision,
          changed: changed.map(toRow).sort((a, b) => a.row - b.row),
          present: present?.map(({ n }) => n),
        };
      }),

    edit: (expected, { remove = [], update = [], insert = [] }) =>
      db.transaction(function* () {
        if ((yield* clock(db.lock)).revision !== expected) return false;
        const revision = yield* tick();
        for (const row of remove) yield* run("DELETE FROM lessons WHERE n = ?", row);
        if (remove.length > 0) yield* run("UPDATE lesson_clock SET removal = revision");
        for (const { row, status, source, pinned } of update) {
          const sql =
            "UPDATE lessons SET status = ?, source = ?, pinned = ?, revision = ? WHERE n = ?";
          yield* run(sql, status, source, Number(pinned), revision, row);
        }
        for (const item of insert) {
          const wording = JSON.stringify(fields.map((field) => Reflect.get(item, field)));
          yield* run(
            `INSERT INTO lessons (kind, id, scope, program, wording, status, source, pinned, revision, run_id, created_at, uses, passes, failures)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
            kind,
            item.id,
            item.scope,
            item.program ?? "",
            wording,
            item.status,
            item.source,
            Number(item.pinned),
            revision,
            item.runId,
            item.createdAt,
            item.uses,
            item.passes,
            item.failures,
          );
        }
        return true;
      }),

    recordUses: (scope, token, uses) =>
      db.transaction(function* () {
        yield* clock(db.lock);
        let revision: number | undefined;
        for (const { id, text, withheld, passed, randomised } of uses) {
          const find = "SELECT n, wording FROM lessons WHERE scope = ? AND id = ?";
          const row = yield* get<{ n: number; wording: string }>(find, scope, id);
          if (!row || JSON.parse(row.wording)[0] !== text) continue;
          const before = yield* get<{ passed: number }>(
            "SELECT passed FROM lesson_uses WHERE lesson = ? AND token = ?",
            row.n,
            token,
          );
          if (before?.passed === Number(passed)) continue;
          const insert = `INSERT INTO lesson_uses VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (lesson, token) DO UPDATE SET passed = excluded.passed`;
          yield* run(insert, row.n, token, ...[withheld, passed, randomised].map(Number));
          if (withheld) continue;
          const [uses, passes] = [Number(!before), Number(passed) - (before?.passed ?? 0)];
          const sql =
            "UPDATE lessons SET uses = uses + ?, passes = passes + ?, failures = failures + ?, revision = ? WHERE n = ?";
          revision ??= yield* tick();
          yield* run(sql, uses, passes, uses - passes, revision, row.n);
        }
      }),

    async experiments(rows) {
      const sql = `SELECT lesson, withheld, count(*) AS runs, sum(passed) AS passes
        FROM lesson_uses WHERE lesson IN (${db.numbers}) AND randomised = 1 GROUP BY lesson, withheld`;
      const arms = await db.perform(() =>
        all<{ lesson: number; withheld: number; runs: number; passes: number }>(
          sql,
          JSON.stringify(rows),
        ),
      );
      const experiments = new Map<number, Experiment>();
      for (const { lesson, withheld, runs, passes } of arms) {
        const experiment = experiments.get(lesson) ?? {
          shown: { runs: 0, passes: 0 },
          withheld: { runs: 0, passes: 0 },
        };
        experiments.set(lesson, {
          ...experiment,
          [withheld ? "withheld" : "shown"]: { runs, passes },
        });
      }
      return experiments;
    },

    async vectors(space, rows) {
      const sql = `SELECT lesson, vector FROM lesson_vectors WHERE space = ? AND lesson IN (${db.numbers})`;
      const found = await db.perform(() =>
        all<{ lesson: number; vector: Uint8Array }>(sql, space, JSON.stringify(rows)),
      );
      return new Map(found.map(({ lesson, vector }) => [lesson, vector]));
    },

    saveVectors: (space, vectors) =>
      db.transaction(function* () {
        yield* clock(db.lock);
        const sql =
          "INSERT INTO lesson_vectors SELECT n, ?, ? FROM lessons WHERE n = ? ON CONFLICT DO NOTHING";
        for (const [row, vector] of vectors) yield* run(sql, space, vector, row);
      }),

    async fileVectors(scope, keys) {
      const sql = `SELECT key, vector FROM file_vectors WHERE scope = ? AND key IN (${keys.map(() => "?")})`;
      const found = await db.perform(() =>
        all<{ key: string; vector: Uint8Array }>(sql, scope, ...keys),
      );
      return new Map(found.map(({ key, vector }) => [key, vector]));
    },

    saveFileVectors: (scope, vectors) =>
      db.transaction(function* () {
        yield* clock(db.lock);
        const sql = "INSERT INTO file_vectors VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        for (const [key, vector] of vectors) yield* run(sql, scope, key, vector);
      }),
  };
}
