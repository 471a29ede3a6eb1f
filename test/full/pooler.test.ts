import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openQueue } from "../../src/batch/queue.js";
import { openStore, solve } from "../../src/index.js";
import { connectionPool } from "../../src/store/postgres.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { storeSuite } from "../support/store-suite.js";

const folder = mkdtempSync(join(tmpdir(), "reflexion-pooler-"));
const certificate = join(folder, "certificate.pem");
let postgres: Postgres;
let pooler: ChildProcess;
let port: number;

/** The URL of a new database behind PgBouncer, whose clients share one connection. */
async function pooled() {
  const url = new URL(await postgres.database());
  url.port = String(port);
  return url.href;
}

beforeAll(async () => {
  postgres = await startPostgres();
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  port = probe.address().port;
  await once(probe.close(), "close");
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "pipe" });
  writeFileSync(
    join(folder, "pgbouncer.ini"),
    `[databases]
* = host=127.0.0.1 port=${new URL(await postgres.database()).port} user=test
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
client_tls_sslmode = allow
client_tls_key_file = key.pem
client_tls_cert_file = certificate.pem
`,
  );
  chmodSync(folder, 0o755);
  chmodSync(join(folder, "key.pem"), 0o644);
  // PgBouncer refuses to run as root, and Debian puts it outside an ordinary user's PATH.
  const user = userInfo().uid === 0 ? ["-u", "nobody"] : [];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  pooler = spawn("pgbouncer", [...user, "pgbouncer.ini"], { cwd: folder, env, stdio: "ignore" });
  await once(pooler, "spawn");
  const url = await pooled();
  await vi.waitFor(() => query(url, "SELECT 1"), { timeout: 10_000 });
});

afterAll(async () => {
  pooler?.kill();
  await postgres?.stop();
  rmSync(folder, { recursive: true, force: true });
});

describe("through a transaction pooler", () => {
  storeSuite(pooled);

  test("another application keeps its settings and its tables, and we keep ours", async () => {
    const url = await pooled();
    // The name is PgBouncer's own doing: it sets that for each client.
    const settings = () =>
      query(
        url,
        "SELECT name, setting FROM pg_settings WHERE source = 'session' AND name <> 'application_name'",
      );
    await query(url, "CREATE TABLE runs (theirs text)");
    const before = await settings();
    const store = await openStore(url);
    onTestFinished(() => store.close());
    await (await openQueue(url)).close();
    const run = () => solve("Count.", { store, actor: () => "1", critic: () => true });
    await run();
    expect(await settings()).toEqual(before);
    expect(await query(url, "SELECT theirs FROM runs")).toEqual([]);

    await query(url, "SET search_path = public");
    expect((await run()).status).toBe("passed");
    expect(await store.runs.list()).toHaveLength(2);
  });
});

test("sslmode means what it does in psql", async () => {
  const url = await pooled();
  for (const mode of ["require", "prefer", `verify-ca&sslrootcert=${certificate}`])
    await (await openStore(`${url}?sslmode=${mode}`)).close();
  await expect(openStore(`${url}?sslmode=verify-full`)).rejects.toThrow(/sslrootcert=FILE/);
  // This server has no TLS.
  await (await openStore(`${await postgres.database()}?sslmode=prefer`)).close();
});

test("with no sslmode, a connection is encrypted if the server lets it be", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const url = await server.database();
  const isEncrypted = async (parameters = "") => {
    const pool = await connectionPool(url + parameters);
    const { rows } = await pool.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
    await pool.end();
    return rows[0].ssl;
  };
  expect(await isEncrypted()).toBe(false);

  const [{ data_directory: data }] = await query(url, "SHOW data_directory");
  const { uid, gid } = statSync(data);
  for (const [from, to] of [
    ["key.pem", "server.key"],
    ["certificate.pem", "server.crt"],
  ]) {
    writeFileSync(join(data, to), readFileSync(join(folder, from)), { mode: 0o600 });
    chownSync(join(data, to), uid, gid);
  }
  await query(url, "ALTER SYSTEM SET ssl = on");
  await server.restart();
  expect(await isEncrypted()).toBe(true);
  expect(await isEncrypted("?sslmode=allow")).toBe(false);

  writeFileSync(join(data, "pg_hba.conf"), "hostnossl all all 127.0.0.1/32 trust\n");
  await server.restart();
  expect(await isEncrypted()).toBe(false);
});
