// Has a built release write its folder here:
//
//   POSTGRES_BIN=… npx tsx test/released/write.ts CHECKOUT RELEASE
//
// CHECKOUT has the release's dist/ and node_modules/. RELEASE is its name in cases.ts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { ROOT, start } from "../support/cli.js";
import { startPostgres } from "../support/postgres.js";
import { required } from "../support/real-models.js";
import { sendJson, serve } from "../support/server.js";
import {
  BENCH,
  batchesOf,
  FAILED,
  has,
  KILL,
  learnBy,
  MEMORY_FILE,
  METHODS,
  REFUSE,
  RELEASES,
  runsOf,
  SUMS,
  shownRunsOf,
  USUAL,
} from "./cases.js";
import {
  answer,
  flagsIn,
  makeRepository,
  placeholders,
  QUICK_START,
  sectionsIn,
  writeProject,
} from "./setup.js";

const [folderGiven, release] = process.argv.slice(2);
assert(RELEASES.includes(release), `Name a built checkout, and one of ${RELEASES.join(", ")}.`);
const checkout = resolve(folderGiven);
const target = join(ROOT, "test/released", release);
const manifest = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const library = {};
for (const entry of [".", "./patch", "./research", "./batch"])
  Object.assign(
    library,
    await import(pathToFileURL(join(checkout, manifest.exports[entry].default))),
  );

const cleanUps = [];
let script = [];
let running: ReturnType<typeof start>;
const server = await serve(
  (request, response) => {
    const next = request.path === "/api/chat" ? script.shift() : undefined;
    if (next === KILL) running.child.kill("SIGKILL");
    else if (next === REFUSE) sendJson(response, 400, { error: "Refused" });
    else answer(request, response, next === USUAL ? undefined : next);
  },
  (close) => cleanUps.push(close),
);
process.env.OLLAMA_HOST = server.url;

function reflexion(args, { cwd, env, input } = {}) {
  const main = join(checkout, manifest.bin.reflexion);
  running = start(process.execPath, [main, ...args], {
    cwd,
    input,
    env: { ...QUICK_START, OLLAMA_HOST: server.url, ...env },
  });
  return running;
}

async function outputOf(args, options) {
  const { code, stdout, stderr } = await reflexion(args, options);
  assert.equal(code, 0, `reflexion ${args.join(" ")}\n${stderr}`);
  return stdout;
}

/** Two turns of a coding agent: one is sent back and then passes, and one is sent back and waits. */
async function takeTurns(cwd, env) {
  const send = (hook_event_name, prompt) => {
    const input = JSON.stringify({ session_id: "s", cwd, hook_event_name, prompt });
    return outputOf(["hook", "claude"], { cwd, env, input });
  };
  const stopAt = (text) => {
    writeFileSync(join(cwd, "sum.js"), text);
    return send("Stop");
  };
  const config = join(cwd, "reflexion.config.json");
  writeFileSync(config, '{ "check": ["sh check.sh"] }');
  writeFileSync(join(cwd, "sum.js"), SUMS.fixed);
  await send("UserPromptSubmit", "Tidy the sum");
  assert.match(await stopAt(SUMS.wrong), /block/);
  assert.match(await stopAt(`${SUMS.fixed}\n`), /the checks pass/);
  await send("UserPromptSubmit", "Shorten the sum");
  assert.match(await stopAt(SUMS.broken), /block/);
  rmSync(config);
}

/** Does every case. Gives the sections of `runs show` by run, and the files that users keep. */
async function fill(kind, store, folder) {
  const env = { REFLEXION_STORE: store, TMPDIR: folder };
  const say = (...args) => outputOf(args, { cwd: folder, env });
  const perform = async (run) => {
    const cwd = join(folder, run.folder);
    script = [...(run.script ?? [])];
    const flags = [...(run.flags ?? []), ...(run.budget ?? []), "--run-id", run.id];
    let outcome = run.call
      ? await run.call(library, { store, runId: run.id }, cwd)
      : await reflexion([...run.args, ...flags], { cwd, env });
    if (run.review) outcome = await reflexion(["review", run.id, ...run.review], { cwd, env });
    const why = `${run.id}: ${outcome.message ?? outcome.stderr}`;
    assert.equal(script.length, 0, `Replies were left over in ${why}`);
    const passed = outcome.code === 0 || outcome.status === "passed";
    assert.equal(passed, run.id.endsWith("-finished"), why);
    const waits = outcome.code === 4 || outcome.stopReason === "waiting";
    assert.equal(waits, /-(waiting|decided)$/.test(run.id), why);
    writeFileSync(join(folder, "repository/sum.js"), SUMS.broken);
  };

  const add = async (scope, ...args) =>
    JSON.parse(await say("lessons", "add", ...args, "--scope", scope, "--json")).id;
  await say("lessons", "pin", await add("greetings", "Keep a greeting to one line."));
  await say("lessons", "retire", await add("greetings", "Sign with the date."));
  await add("letters", "Greet a mayor warmly.", "--pattern", "The greeting is cold");
  if (kind === "sqlite") await say("index", "docs", "--embedder", "ollama:embedder");
  const files = {};
  if (has(release, "62d9fed")) {
    await say("examples", "add", "Greet the cook", "Hello, cook.", "--scope", "hotel");
    for (const method of METHODS)
      await say(...learnBy(method), "--store", method === METHODS[0] ? store : "elsewhere.db");
    files[MEMORY_FILE] = readFileSync(join(folder, MEMORY_FILE), "utf8");
  }
  const runs = (...states) => states.flatMap((state) => runsOf(release, kind, state));
  for (const run of [...runs("finished"), FAILED, ...runs("stopped", "waiting", "decided")])
    await perform(run);
  for (const { args, call } of batchesOf(release)) {
    await say(...args, "--concurrency", "1");
    await call(library, store, folder);
  }
  await say(...BENCH);
  if (has(release, "62d9fed")) {
    await takeTurns(join(folder, "repository"), env);
    files["examples.jsonl"] = await say("examples", "export", "--counts");
  }
  files["lessons.jsonl"] = await say("lessons", "export", "--counts");

  const shown = {};
  for (const id of shownRunsOf(release, kind))
    shown[id] = sectionsIn(await say("runs", "show", id));
  return { shown, files };
}

function literal(value) {
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString("hex")}'`;
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : `${value ?? "NULL"}`;
}

function dumpSqlite(file) {
  const db = new DatabaseSync(file);
  const all = (sql) => db.prepare(sql).all();
  const objects = all(
    `SELECT name, sql, (SELECT type FROM pragma_table_list WHERE name = s.name) AS kind
     FROM sqlite_schema s WHERE sql IS NOT NULL ORDER BY name = 'sqlite_sequence', rowid`,
  );
  const statements = objects.flatMap(({ name, sql, kind }) => {
    // SQLite makes these tables itself, and puts rows in them.
    const isImplied = kind === "shadow" || name === "sqlite_sequence";
    const rows = kind === "table" || kind === "shadow" ? all(`SELECT * FROM ${name}`) : [];
    return [
      isImplied ? `DELETE FROM ${name}` : sql,
      ...rows.map((row) => `INSERT INTO ${name} VALUES (${Object.values(row).map(literal)})`),
    ];
  });
  const pragmas = ["application_id", "user_version"].map(
    (name) => `PRAGMA ${name} = ${all(`PRAGMA ${name}`)[0][name]}`,
  );
  db.close();
  return ["BEGIN", ...pragmas, ...statements, "COMMIT"].map((each) => `${each};\n`).join("");
}

function dumpPostgres(url) {
  const args = ["--inserts", "--no-owner", "--no-privileges", url];
  return execFileSync(join(required("POSTGRES_BIN"), "pg_dump"), args, {
    encoding: "utf8",
  }).replace(/^(--.*|SET .*|\\.*|)\n/gm, "");
}

function save(name, text) {
  for (const local of [checkout, ROOT, tmpdir(), "127.0.0.1", ` ${hostname()}'`])
    assert(!text.includes(local), `${name} would hold ${local}`);
  writeFileSync(join(target, name), text);
}

async function writeStore(kind, storeIn, dump) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reflexion-released-")));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  writeProject(folder);
  makeRepository(folder);
  const store = await storeIn(folder);
  const written = await fill(kind, store, folder);

  // The owner of a killed run: a process id, when it started, and a host.
  let sql = dump(store).replace(/'\d+ \d* [^' ]+'/g, "'1 1 another-machine'");
  for (const [placeholder, value] of Object.entries(placeholders(folder))) {
    const isExpected = has(release, "62d9fed") || /FOLDER|FIX_HASH/.test(placeholder);
    assert.equal(sql.includes(value), isExpected, `Whether the store has ${placeholder}`);
    sql = sql.replaceAll(value, placeholder);
  }
  save(`${kind}.sql`, `-- Written by reflexion-ts at ${release}. See ../write.ts.\n${sql}`);
  return written;
}

/** A line for the command, and for each one under it. */
async function flagLines(words) {
  const help = await outputOf([...words, "--help"]);
  const lines = [`${["reflexion", ...words].join(" ")}: ${flagsIn(help).join(" ")}\n`];
  const listed = /^Commands:\n(.+\n)+/m.exec(help)?.[0] ?? "";
  for (const [name] of listed.matchAll(/(?<=^ {2})(?!help )[\w-]+/gm))
    lines.push(...(await flagLines([...words, name])));
  return lines;
}

try {
  mkdirSync(target, { recursive: true });
  const postgres = await startPostgres();
  cleanUps.push(postgres.stop);
  const inSqlite = await writeStore("sqlite", (folder) => join(folder, "store.db"), dumpSqlite);
  const inPostgres = await writeStore("postgres", postgres.database, dumpPostgres);
  for (const [name, text] of Object.entries(inSqlite.files)) save(name, text);
  save("shown.json", `${JSON.stringify({ ...inPostgres.shown, ...inSqlite.shown }, null, 2)}\n`);
  save("flags.txt", (await flagLines([])).join(""));
  save("api.txt", readFileSync(join(checkout, "test/api.snapshot.txt"), "utf8"));
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
