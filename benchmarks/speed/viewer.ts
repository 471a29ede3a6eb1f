// The viewer's first page over a small store and a large one.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { solve } from "reflexion-ts";
import { serveViewer } from "../../src/viewer/server.js";
import { median, printTable, timed } from "../support.js";

const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
const rows = [];
for (const runs of [100, 100_000]) {
  const store = join(folder, `${runs}.db`);
  await solve("Write a short report", {
    store,
    actor: () => "text ".repeat(100),
    critic: () => true,
  });
  const copier = new DatabaseSync(store);
  copier.exec(`WITH RECURSIVE copies (k) AS (SELECT 2 UNION ALL SELECT k + 1 FROM copies WHERE k < ${runs})
      INSERT INTO runs (n, id, title, started_at, owner, epoch, lease, outcome, identity, metadata)
      SELECT k, k || id, title, started_at, owner, epoch, lease, outcome, identity, metadata FROM copies, runs;
    INSERT INTO events SELECT n, seq, event FROM runs, events WHERE n > 1`);
  copier.close();
  const opening = async (path: string): Promise<string> => {
    const times: number[] = [];
    for (let round = 0; round < 9; round++) {
      times.push(
        await timed(async () => {
          const { url, close } = await serveViewer(store, { port: 0 });
          await (await fetch(url + path)).json();
          await close();
        }),
      );
    }
    return median(times).toFixed(0);
  };
  rows.push([runs, await opening("api/runs"), await opening("api/runs?search=absent")]);
}
printTable([["Runs", "Start and list, ms", "Start and a search that finds nothing, ms"], ...rows]);
rmSync(folder, { recursive: true });
