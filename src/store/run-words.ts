// What a search of runs looks in. Case is folded here, as neither database does it beyond ASCII.
import type { RunEvent } from "../core/events.js";
import { taskText } from "../prompts/chat.js";
import { unpacker } from "./blobs.js";
import { all, get, run, type Sql, type Work } from "./sql.js";

/** Of a task's different words. */
const MAX_CHARS = 20_000;
const BATCH_SIZE = 500;

/** A text's different words, as they are stored and sought. */
export function searchWords(text: string): string[] {
  const folded = text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
  return [...new Set(folded.split(/[\s\0]+/))].filter(Boolean);
}

export function* saveWords(n: number, runId: string, task: unknown): Work<void> {
  const words = searchWords(`${runId} ${taskText(task)}`)
    .join(" ")
    .slice(0, MAX_CHARS);
  yield* run(
    "INSERT INTO run_words SELECT n, ? FROM runs WHERE n = ? ON CONFLICT (run) DO NOTHING",
    words,
    n,
  );
}

/** Runs that an earlier release stored get their words at the first search. */
export async function saveMissingWords(db: Sql): Promise<void> {
  const sql = `SELECT n, id FROM runs WHERE n < (SELECT coalesce(min(run), ${Number.MAX_SAFE_INTEGER}) FROM run_words) ORDER BY n DESC LIMIT ${BATCH_SIZE}`;
  const missing = (): Promise<{ n: number; id: string }[]> => db.perform(() => all(sql));
  for (let rows = await missing(); rows.length > 0; rows = await missing()) {
    await db.transaction(function* () {
      for (const { n, id } of rows) {
        const first = yield* get<{ event: string }>(
          "SELECT event FROM events WHERE run = ? ORDER BY seq LIMIT 1",
          n,
        );
        const start: RunEvent | undefined = first && (yield* unpacker(n))(first.event);
        yield* saveWords(n, id, start?.type === "run-start" ? start.task : "");
      }
    });
  }
}
