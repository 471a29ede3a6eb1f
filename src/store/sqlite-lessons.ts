import type { Database } from "./database.js";
import type { Experiment, LessonRow, LessonStore, StoredLesson } from "./lesson-store.js";

type Row = Omit<StoredLesson, "text" | "pattern" | "task" | "pinned"> & {
  n: number;
  wording: string;
  pinned: number;
};

function toLessonRow({ n, id, scope, wording, pinned, ...rest }: Row): LessonRow {
  const [text, pattern, task] = JSON.parse(wording);
  return { row: n, lesson: { id, scope, text, pattern, task, pinned: pinned === 1, ...rest } };
}

export function sqliteLessons(db: Database): LessonStore {
  const clock = (): { revision: number; removal: number } =>
    db.get("SELECT revision, removal FROM lesson_clock") as never;
  const tick = (): number => {
    db.run("UPDATE lesson_clock SET revision = revision + 1");
    return clock().revision;
  };

  return {
    scopes: async () =>
      db
        .all<{ scope: string }>("SELECT DISTINCT scope FROM lessons ORDER BY scope")
        .map(({ scope }) => scope),

    async changes(scope, since) {
      // The clock is read first, so a write that lands meanwhile is at worst seen twice.
      const { revision, removal } = clock();
      if (revision === since) return { revision, changed: [] };
      const changed = db.all<Row>(
        `SELECT n, id, scope, wording, status, source, pinned, run_id AS runId, created_at AS createdAt,
                uses, passes, failures
         FROM lessons WHERE scope = ? AND revision > ?`,
        scope,
        since,
      );
      const present =
        since > 0 && removal > since
          ? db.all<{ n: number }>("SELECT n FROM lessons WHERE scope = ?", scope).map(({ n }) => n)
          : undefined;
      return { revision, changed: changed.map(toLessonRow).sort((a, b) => a.row - b.row), present };
    },

    edit: async (expected, { remove = [], update = [], insert = [] }) =>
      db.transaction(() => {
        if (clock().revision !== expected) return false;
        const revision = tick();
        for (const row of remove) db.run("DELETE FROM lessons WHERE n = ?", row);
        if (remove.length > 0) db.run("UPDATE lesson_clock SET removal = revision");
        for (const { row, status, source, pinned } of update) {
          const sql =
            "UPDATE lessons SET status = ?, source = ?, pinned = ?, revision = ? WHERE n = ?";
          db.run(sql, status, source, Number(pinned), revision, row);
        }
        for (const {
          id,
          scope,
          text,
          pattern,
          task,
          status,
          source,
          pinned,
          ...record
        } of insert) {
          db.run(
            `INSERT INTO lessons (id, scope, wording, status, source, pinned, revision, run_id, created_at, uses, passes, failures)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
            ...[
              id,
              scope,
              JSON.stringify([text, pattern, task]),
              status,
              source,
              Number(pinned),
              revision,
            ],
            ...[record.runId, record.createdAt, record.uses, record.passes, record.failures],
          );
        }
        return true;
      }),

    recordUses: async (scope, token, uses) =>
      db.transaction(() => {
        for (const { id, text, withheld, passed, randomised } of uses) {
          const row = db.get<{ n: number; wording: string }>(
            "SELECT n, wording FROM lessons WHERE scope = ? AND id = ?",
            scope,
            id,
          );
          if (!row || JSON.parse(row.wording)[0] !== text) continue;
          const marks = [withheld, passed, randomised].map(Number);
          const isNew = db.run(
            "INSERT OR IGNORE INTO lesson_uses VALUES (?, ?, ?, ?, ?)",
            row.n,
            token,
            ...marks,
          );
          if (!isNew || withheld) continue;
          db.run(
            "UPDATE lessons SET uses = uses + 1, passes = passes + ?, failures = failures + ?, revision = ? WHERE n = ?",
            ...[Number(passed), Number(!passed), tick(), row.n],
          );
        }
      }),

    async experiments(scope) {
      const arms = db.all<{ id: string; withheld: number; runs: number; passes: number }>(
        `SELECT id, withheld, count(*) AS runs, sum(passed) AS passes
         FROM lesson_uses JOIN lessons ON n = lesson WHERE scope = ? AND randomised GROUP BY n, withheld`,
        scope,
      );
      const experiments = new Map<string, Experiment>();
      for (const { id, withheld, runs, passes } of arms) {
        const experiment = experiments.get(id) ?? {
          shown: { runs: 0, passes: 0 },
          withheld: { runs: 0, passes: 0 },
        };
        experiments.set(id, { ...experiment, [withheld ? "withheld" : "shown"]: { runs, passes } });
      }
      return experiments;
    },

    async vectors(space, rows) {
      const found = db.all<{ lesson: number; vector: Uint8Array }>(
        "SELECT lesson, vector FROM lesson_vectors WHERE space = ? AND lesson IN (SELECT value FROM json_each(?))",
        space,
        JSON.stringify(rows),
      );
      return new Map(found.map(({ lesson, vector }) => [lesson, vector]));
    },

    saveVectors: async (space, vectors) =>
      db.transaction(() => {
        const sql = "INSERT OR IGNORE INTO lesson_vectors SELECT n, ?, ? FROM lessons WHERE n = ?";
        for (const [row, vector] of vectors) db.run(sql, space, vector, row);
      }),
  };
}
