import { execFile, execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { required } from "./real-models.js";

export interface Postgres {
  /** The URL of a new, empty database. */
  database(): Promise<string>;
  /** As a crash does. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** A server of its own on loopback, from the programs in $POSTGRES_BIN. */
export async function startPostgres(): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), "reflexion-pg-"));
  const idOf = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  // Postgres refuses to run as root.
  const user = userInfo().uid === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(
      join(required("POSTGRES_BIN"), program),
      ["-D", join(folder, "data"), ...args],
      { cwd: folder, ...user },
    );
  const probe = createServer();
  await new Promise<void>((resolve) => probe.listen(0, "127.0.0.1", resolve));
  const { port } = probe.address() as { port: number };
  await new Promise((resolve) => probe.close(resolve));

  // -F waits for no disk. A crash of the server alone, which tests make, loses nothing by it.
  const settings = [
    "-w",
    "-l",
    join(folder, "log"),
    "-o",
    `-F -p ${port} -h 127.0.0.1 -k ${folder}`,
  ];
  await run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await run("pg_ctl", "start", ...settings);
  const urlOf = (name: string): string => `postgres://test:a-secret@127.0.0.1:${port}/${name}`;
  let made = 0;
  return {
    async database() {
      const name = `store_${++made}`;
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    restart: async () => void (await run("pg_ctl", "restart", "-m", "immediate", ...settings)),
    async stop() {
      await run("pg_ctl", "stop", "-m", "immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function query<Row>(url: string, sql: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(sql)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}
