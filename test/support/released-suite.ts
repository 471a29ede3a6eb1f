import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { batch } from "../../src/batch/index.js";
import * as main from "../../src/index.js";
import { fix } from "../../src/patch/index.js";
import { research } from "../../src/research/index.js";
import {
  BENCH,
  batchesOf,
  FAILED,
  FILES,
  has,
  learnBy,
  MEMORY_FILE,
  METHODS,
  runsOf,
  SUMS,
  shownRunsOf,
} from "../released/cases.js";
import {
  answer,
  makeRepository,
  placeholders,
  QUICK_START,
  sectionsIn,
  writeProject,
} from "../released/setup.js";
import { folderWith, project, ROOT } from "./cli.js";
import { serve } from "./server.js";

const library = { ...main, batch, fix, research };

export const released = (release, name) =>
  readFileSync(join(ROOT, "test/released", release, name), "utf8");
export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export function loadSqlite(sql, folder) {
  const location = join(folder, "store.db");
  const using = (work) => {
    // Only so can the SQL fill the full-text index's own tables.
    const db = new DatabaseSync(location, { defensive: false });
    try {
      return work(db);
    } finally {
      db.close();
    }
  };
  using((db) => db.exec(sql));
  return { location, rows: (table) => using((db) => db.prepare(`SELECT * FROM ${table}`).all()) };
}

/**
 * A project with a release's store of one kind. `load(sql, folder)` makes the store, and gives its
 * `location` and `rows(table)`, which reads it as the release left it until it is first opened.
 */
export async function releasedProject(release, kind, load) {
  const server = await serve((request, response) => answer(request, response));
  const env = { ...QUICK_START, OLLAMA_HOST: server.url, TMPDIR: folderWith() };
  const { cwd, path, read, reflexion } = project({}, env);
  writeProject(cwd);
  if (has(release, "62d9fed")) writeFileSync(path(MEMORY_FILE), released(release, MEMORY_FILE));
  const sql = Object.entries(placeholders(cwd)).reduce(
    (text, [placeholder, value]) => text.replaceAll(placeholder, () => value.replaceAll("'", "''")),
    released(release, `${kind}.sql`),
  );
  const { location, rows } = await load(sql, cwd);
  vi.stubEnv("OLLAMA_HOST", server.url);
  onTestFinished(() => vi.unstubAllEnvs());

  const events = await rows("events ORDER BY seq");
  const blobs = has(release, "62d9fed") ? await rows("blobs") : [];
  const textOf = ([hash]) => JSON.parse(Buffer.from(blobs.find((each) => each.hash === hash).data));
  const withLongTexts = (_, item) =>
    item?.$type === "StoredText"
      ? item.value.map((piece) => (Array.isArray(piece) ? textOf(piece) : piece)).join("")
      : item;
  const runs = (await rows("runs ORDER BY n DESC")).map((row) => {
    const own = events
      .filter(({ run }) => run === row.n)
      .map(({ event }) => JSON.parse(event, withLongTexts));
    return {
      ...row,
      metadata: JSON.parse(row.metadata, withLongTexts),
      events: own,
      result: own.findLast(({ type }) => type === "run-end")?.result,
    };
  });
  return {
    ...{ cwd, path, read, location, rows, runs },
    stored: (id) => runs.find((run) => run.id === id),
    requestsTo: (route) => server.requests.filter((request) => request.path === route),
    reflexion: (args, folder = "") =>
      reflexion([...args, "--store", location], { cwd: join(cwd, folder) }),
    async open() {
      const store = await main.openStore(location);
      onTestFinished(() => store.close());
      return store;
    },
  };
}

async function eventsOf(started, status = 0) {
  const { code, stdout, stderr } = await started;
  expect(code, stderr).toBe(status);
  return jsonLines(stdout);
}

/** Starts a run as the release did, under the same id, and gives its events. */
async function startAgain(made, { id, args, flagsToday = [], call, folder }, status) {
  if (args)
    return eventsOf(made.reflexion([args, flagsToday, "--run-id", id, "--events"], folder), status);
  const events = [];
  const options = { store: made.location, runId: id, onEvent: (event) => events.push(event) };
  await call(library, options, made.path(folder));
  return events;
}

const resume = (made, id, flags = [], status = 0) =>
  eventsOf(made.reflexion(["resume", id, "--events", flags]), status);

const isWithin = (inner, outer) => inner.key.startsWith(`${outer.key}/`);
/** The events that a role, or an effect in one, records when it returns. */
const RETURNS = ["attempt", "verdict", "reflection", "effect", "lessons-recalled"];

/** Of a run that went on, the journal shows the last event with each key. */
const byKey = (events) => Object.fromEntries(events.map((event) => [event.key, event]));
/** What such a run gives when it is run again is its review's to say. */
const isOverruled = ({ review = [] }) => ["--correct", "--reject"].includes(review[0]);

/** Replays the finished runs, and resumes the stopped ones, that `isChosen`. */
function runTests(release, kind, load, isChosen) {
  const setUp = () => releasedProject(release, kind, load);
  const each = (runs) => runs.filter(isChosen).map((run) => [run.id, run]);

  test.for(each([...runsOf(release, kind, "finished"), FAILED]))(
    "%s gives its stored result, and calls no model",
    async ([id, run]) => {
      const made = await setUp();
      if (run.folder) makeRepository(made.cwd);
      const { result, events } = made.stored(id);
      const status = run === FAILED ? 1 : 0;
      const replays = [await startAgain(made, run, status)];
      if (run.args) replays.push(await resume(made, id, [], status));
      for (const replay of replays) {
        expect(byKey(replay)).toMatchObject(
          byKey(events.map((event) => ({ ...event, replayed: true }))),
        );
        expect(replay.findLast(({ type }) => type === "run-end").result).toMatchObject(result);
      }
      expect(made.requestsTo("/api/chat")).toEqual([]);
    },
  );

  test.for(each(runsOf(release, kind, "stopped")))(
    "%s resumes to a pass, and repeats no finished work",
    async ([id, run]) => {
      const made = await setUp();
      if (run.folder) makeRepository(made.cwd);
      const larger = run.budget ? ["--budget-tokens", "9000"] : [];
      const events = run.args ? await resume(made, id, larger) : await startAgain(made, run);
      expect(events.at(-1)).toMatchObject({ runId: id, result: { status: "passed" } });

      const past = made.stored(id).events;
      const returned = past.filter(
        ({ type, verdict }) => RETURNS.includes(type) && verdict?.status !== "unjudged",
      );
      const isFinished = (event) => returned.some((outer) => isWithin(event, outer));
      const isReplayed = ({ key }) => events.some((event) => event.key === key && event.replayed);
      const fresh = events.filter(({ replayed }) => !replayed);
      const sent = fresh.filter(({ type }) => type === "model-call");
      expect(made.requestsTo("/api/chat")).toHaveLength(sent.length);
      expect(sent.filter(isFinished)).toEqual([]);
      expect(returned.filter(({ key }) => fresh.some((event) => event.key === key))).toEqual([]);
      // What is done once for the whole run, under "0/", and the further searches of an actor that
      // had not returned, are replayed only if a role asks for them.
      const isOnRequest = ({ key }) => /^0\/|\/actor\/search-[2-9]$/.test(key);
      const outermost = returned.filter((each) => !isFinished(each) && !isOnRequest(each));
      expect(outermost.filter((event) => !isReplayed(event))).toEqual([]);

      // A call of a role that had not returned may be made again if its prompt has changed.
      const open = past.filter((event) => event.type === "model-call" && !isFinished(event));
      expect(open).not.toEqual([]);
      const hasNotice = fresh.some(({ type }) => type === "notice");
      expect(open.filter((call) => !isReplayed(call) && !hasNotice)).toEqual([]);

      expect(existsSync(made.path("notes.txt")), "the tool was called again").toBe(false);
      expect(made.read("repository/sum.js")).toBe(run.folder ? SUMS.fixed : SUMS.broken);
    },
  );
}

function expectReplayed(made, results) {
  expect(results).toHaveLength(2);
  const stored = results.map(({ runId }) => made.stored(runId)?.result);
  expect(results).toMatchObject(stored);
  expect(made.requestsTo("/api/chat")).toEqual([]);
}

/** What the library must do with a release's store, in SQLite and in Postgres alike. */
export function librarySuite(release, kind, load) {
  const setUp = () => releasedProject(release, kind, load);
  const runsIn = (state) => runsOf(release, kind, state);

  test("every run and event is read back", async () => {
    const { runs, open } = await setUp();
    const store = await open();
    const named = [FAILED, ...["finished", "stopped", "waiting", "decided"].flatMap(runsIn)];
    expect(runs.map(({ id }) => id)).toEqual(expect.arrayContaining(named.map(({ id }) => id)));
    const summaries = runs.map((row) => ({
      runId: row.id,
      title: JSON.parse(row.title),
      startedAt: Number(row.started_at),
      ...(row.outcome ? JSON.parse(row.outcome) : { status: "killed" }),
    }));
    expect(await store.runs.list({ limit: runs.length + 1 })).toMatchObject(summaries);
    for (const { id, metadata, events } of runs) {
      const run = await store.runs.get(id);
      expect(byKey(run.events)).toMatchObject(byKey(events));
      // It has become other flags. That the run resumes shows that they are the right ones.
      delete metadata?.flags?.allowTestEdits;
      expect(run).toMatchObject({ metadata });
    }
  });

  test("every lesson is read back, with its uses", async () => {
    const { rows, open } = await setUp();
    const uses = await rows("lesson_uses");
    const lessons = (await rows("lessons ORDER BY scope, n"))
      .filter(({ kind }) => kind !== "example")
      .map((row) => {
        const [text, pattern, task] = JSON.parse(row.wording);
        const drawn = uses.filter(({ lesson, randomised }) => lesson === row.n && randomised);
        const arm = (withheld) => ({
          runs: drawn.filter((use) => use.withheld === withheld).length,
        });
        return {
          ...{ id: row.id, scope: row.scope, status: row.status, source: row.source },
          ...{ text, pattern, task, pinned: row.pinned === 1, runId: row.run_id },
          ...{ createdAt: Number(row.created_at), uses: Number(row.uses) },
          ...{ passes: Number(row.passes), failures: Number(row.failures) },
          effect: { shown: arm(0), withheld: arm(1) },
        };
      });
    expect(lessons.map(({ status }) => status)).toEqual(
      expect.arrayContaining(["active", "candidate", "retired"]),
    );
    expect(await main.lessonBook(await open()).list()).toMatchObject(lessons);
  });

  test("every report of a bench or of learn is read back", async () => {
    const { rows, open } = await setUp();
    const reports = await rows("benches");
    expect(reports).toHaveLength(has(release, "62d9fed") ? 2 : 1);
    const store = await open();
    for (const { id, report } of reports)
      expect(await store.benches.get(id)).toMatchObject(JSON.parse(report));
  });

  runTests(release, kind, load, ({ call }) => call);

  test.for(batchesOf(release))("the same batch of $file finds its runs", async ({ call }) => {
    const made = await setUp();
    expectReplayed(made, await call(library, made.location, made.cwd));
  });

  if (!has(release, "62d9fed")) return;

  test("every example is read back, with what the reviews made of it", async () => {
    const examples = await main.exampleBook(await (await setUp()).open()).list();
    const exported = jsonLines(released(release, "examples.jsonl"));
    const byId = (list) =>
      Object.fromEntries(list.map(({ createdAt: _, ...each }) => [each.id, each]));
    expect(byId(examples)).toMatchObject(byId(exported));
    const inShops = examples.filter(({ scope }) => scope === "shops");
    expect(inShops.map(({ task, output, status }) => [task, output, status]).sort()).toEqual([
      ["Greet the baker", "Hello.", "active"],
      ["Greet the grocer", "Hello, grocer.", "active"],
      ["Greet the grocer", "Hello.", "retired"],
      ["Greet the tailor", "Hello.", "retired"],
    ]);
  });

  test("an example is recalled in its scope, and one of a long document only with that", async () => {
    const store = await (await setUp()).open();
    const tasksShown = async (scope, documents) => {
      const task = "Greet the porter and the guest";
      const { examples = [] } = await shownTo(task, { store, documents }, { scope, examples: 5 });
      return examples.map((example) => example.task).join("\n");
    };
    const alone = await tasksShown("hotel");
    expect(alone).toMatch(/Use plain words.\s+Greet the guest/);
    expect(alone).not.toContain("porter");
    expect(await tasksShown("hotel", [{ text: FILES["terms.txt"].trim() }])).toContain(
      "Greet the porter",
    );
    expect(await tasksShown("acme")).toBe("");
  });

  test("a finished run is reviewed in the scope that it was given", async () => {
    const store = await (await setUp()).open();
    const done = await main.review("library-scope-finished", { store, correct: "Hello, buyer." });
    expect(done).toMatchObject({ scope: "acme", example: { output: "Hello, buyer." } });
  });

  test("a program's waiting run is accepted, and passes with its draft", async () => {
    const made = await setUp();
    const { id, optionsOf, draft } = runsIn("waiting").find(({ call }) => call);
    const options = { ...optionsOf(library), store: made.location, accept: true, trial: 1 };
    const { result } = await main.review(id, options);
    expect(result).toMatchObject({ status: "passed", output: draft });
    expect(made.requestsTo("/api/chat")).toEqual([]);
  });

  test("a decision that was kept lets its run pass when the program runs again", async () => {
    const made = await setUp();
    const events = await startAgain(made, runsIn("decided")[0]);
    expect(events.at(-1).result).toMatchObject({ status: "passed", output: "Hello." });
    expect(made.requestsTo("/api/chat")).toEqual([]);
  });
}

/** The memory that a new run of `task` is shown. It changes none. */
export async function shownTo(task, options, lessons) {
  let shown = null;
  const actor = (input) => {
    shown = input;
    return "Hello.";
  };
  const settings = { ...lessons, learn: false };
  await main.solve(task, { ...options, actor, critic: () => true, lessons: settings });
  return shown;
}

/** What the command must do with a release's store, in SQLite and in Postgres alike. */
export function commandSuite(release, kind, load) {
  const setUp = () => releasedProject(release, kind, load);
  const jsonOf = async (started, status = 0) => {
    const { code, stderr, json } = await started;
    expect(code, stderr).toBe(status);
    return json();
  };
  const reportOf = async (made, key) =>
    (await made.rows("benches")).map(({ report }) => JSON.parse(report)).find((each) => each[key]);

  runTests(release, kind, load, (run) => run.args && !isOverruled(run));

  test.for(batchesOf(release))("the same batch of $file finds its runs", async ({ args }) => {
    const made = await setUp();
    expectReplayed(made, await eventsOf(made.reflexion(args)));
  });

  test("the same bench gives its report with no model call", async () => {
    const made = await setUp();
    const { benchId, total, usage, results } = await reportOf(made, "benchId");
    // Its file has a column of checks, so it needs the changelog's upgrade step.
    expect(await jsonOf(made.reflexion([BENCH, "--run-checks", "--json"]))).toMatchObject({
      benchId: expect.stringContaining(benchId),
      total,
      usage,
      results,
    });
    expect(made.requestsTo("/api/chat")).toEqual([]);
  });

  test.for(shownRunsOf(release, kind))(
    "%s is shown with its sections, and has a report",
    async (id) => {
      const made = await setUp();
      const shown = await made.reflexion(["runs", "show", id]);
      expect(sectionsIn(shown.stdout), shown.stderr).toBe(
        JSON.parse(released(release, "shown.json"))[id],
      );
      const { code, stderr } = await made.reflexion(["report", id, "--out", "run.html"]);
      expect(code, stderr).toBe(0);
      expect(made.read("run.html")).toContain(JSON.parse(made.stored(id).title));
    },
  );

  if (!has(release, "62d9fed")) return;

  test("the same learn writes the same lines", async () => {
    const made = await setUp();
    const { chosen, baseline, candidates } = await reportOf(made, "learnId");
    rmSync(made.path(MEMORY_FILE));
    const report = await jsonOf(made.reflexion([learnBy(METHODS[0]), "--json"]));
    expect(report).toMatchObject({ adopted: true, chosen, baseline, candidates });
    const lines = jsonLines(released(release, MEMORY_FILE));
    expect(jsonLines(made.read(MEMORY_FILE))).toMatchObject(
      lines.filter(({ scope }) => scope === METHODS[0]),
    );
  });

  test("reviewed runs, a fix that could edit tests and a coding agent's turns are shown", async () => {
    const made = await setUp();
    const runs = made.runs.filter(({ id }) =>
      /^(corrected|rejected|allow-test-edits|turn)-/.test(id),
    );
    expect(runs).toHaveLength(6);
    for (const { id, title } of runs) {
      const { stdout, stderr } = await made.reflexion(["runs", "show", id]);
      expect(stdout, stderr).toContain(JSON.parse(title));
    }
  });

  describe("a waiting run", () => {
    const waiting = runsOf(release, kind, "waiting").filter(({ args }) => args);
    const review = (made, id, decision, status) =>
      jsonOf(made.reflexion(["review", id, decision, "--json"]), status);

    test.for(waiting)(
      "$id waits on, and passes with its draft once accepted",
      async ({ id, draft }) => {
        const made = await setUp();
        const resumed = await jsonOf(made.reflexion(["resume", id, "--json"]), 4);
        expect(resumed).toMatchObject({ stopReason: "waiting", output: draft });
        expect(await review(made, id, "--accept")).toMatchObject({
          status: "passed",
          output: draft,
        });
        expect(
          made.requestsTo("/api/chat").filter(({ body }) => body.model !== "reflector"),
        ).toEqual([]);
      },
    );

    test("takes a correction under its schema", async () => {
      const result = await review(await setUp(), "schema-waiting", [
        "--correct",
        '{"city":"Bergen"}',
      ]);
      expect(result).toMatchObject({ status: "passed", output: { city: "Bergen" } });
    });

    test("is rejected at its second draft, and waits with a third", async () => {
      const result = await review(
        await setUp(),
        "second-draft-waiting",
        ["--reject", "Too long"],
        4,
      );
      expect(result).toMatchObject({ stopReason: "waiting", output: "Hello." });
      expect(result.trials).toHaveLength(3);
    });
  });
}
