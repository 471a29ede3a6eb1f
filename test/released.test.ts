import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { exampleBook, lessonBook, openStore } from "../src/index.js";
import { search } from "../src/research/index.js";
import {
  DESK,
  GOAL,
  LOST_PARCEL,
  MEMORY_FILE,
  RELEASES,
  REPOSITORY_LESSON,
} from "./released/cases.js";
import { makeRepository } from "./released/setup.js";
import { ROOT } from "./support/cli.js";
import {
  jsonLines,
  librarySuite,
  loadSqlite,
  released,
  releasedProject,
  shownTo,
} from "./support/released-suite.js";

/** Imports an export into a new store, which must then export the same. */
async function imported(bookOf, text) {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const book = bookOf(store);
  expect(await book.import(text)).toMatchObject({ added: jsonLines(text).length });
  expect(jsonLines(await book.export({ counts: true }))).toMatchObject(jsonLines(text));
  return store;
}

const textsOf = ({ lessons }) => lessons.map(({ text }) => text);

describe.for(RELEASES)("%s", (release) => {
  librarySuite(release, "sqlite", loadSqlite);

  test("every passage is found, by its words and by its stored vector", async () => {
    const made = await releasedProject(release, "sqlite", loadSqlite);
    const [bridge, ferry] = made
      .rows("passages ORDER BY text")
      .map(({ page, text }) => ({ page, text }));
    const store = await made.open();
    const best = async (query, embedder) => (await search(store, query, { embedder }))[0];
    expect(await best("harbour", "none")).toMatchObject({
      ...bridge,
      metadata: { title: "Bridge" },
    });
    expect(await best("hour", "none")).toMatchObject({
      ...ferry,
      file: made.path("docs/ferry.md"),
    });
    // Neither word is in a passage.
    expect(await best("drawbridge")).toMatchObject(bridge);
    expect(await best("ferryboat")).toMatchObject(ferry);
    const embedded = made.requestsTo("/api/embed").flatMap(({ body }) => body.input);
    expect(embedded.map((text) => text.trim())).toEqual(["drawbridge", "ferryboat"]);
  });

  test("the exported lessons import whole, and are recalled", async () => {
    const store = await imported(lessonBook, released(release, "lessons.jsonl"));
    const shown = await shownTo("Greet the reader", { store }, { scope: "greetings" });
    expect(textsOf(shown)).toContain("Keep a greeting to one line.");
  });
});

describe("62d9fed", () => {
  const release = "62d9fed";

  test("the exported examples import whole, and are recalled", async () => {
    const store = await imported(exampleBook, released(release, "examples.jsonl"));
    const shown = await shownTo(
      "Greet the grocer again",
      { store },
      { scope: "shops", examples: 1 },
    );
    expect(shown.examples).toMatchObject([{ output: "Hello, grocer." }]);
  });

  test("each scope of the memory file is shown its own lines", async () => {
    const file = join(ROOT, "test/released", release, MEMORY_FILE);
    const lines = jsonLines(released(release, MEMORY_FILE));
    const lineOf = (wanted) => lines.find(({ kind }) => kind === wanted);
    const shownIn = (scope) => shownTo(LOST_PARCEL, {}, { file, scope });
    const { examples } = await shownIn("examples");
    expect(examples.map(({ output }) => output)).toEqual(
      Array(lineOf("settings").examples).fill(DESK),
    );
    expect(textsOf(await shownIn("lessons"))).toEqual([lineOf("lesson").text]);
    expect(JSON.stringify(await shownIn("instruction"))).toContain(lineOf("instruction").text);
    expect(JSON.stringify(await shownIn("default"))).not.toContain(DESK);
  });

  test("a repository's lessons are in the default scope of its own store, and of no other", async () => {
    const inRepository = (sql, folder) => {
      makeRepository(folder);
      mkdirSync(join(folder, "repository/.reflexion"));
      return loadSqlite(sql, join(folder, "repository/.reflexion"));
    };
    const own = await (await releasedProject(release, "sqlite", inRepository)).open();
    expect(textsOf(await shownTo(GOAL, { store: own }))).toContain(REPOSITORY_LESSON);

    const store = await (await releasedProject(release, "sqlite", loadSqlite)).open();
    const { scope } = (await lessonBook(store).list()).find(
      ({ text }) => text === REPOSITORY_LESSON,
    );
    expect(scope).toMatch(/^repo:/);
    expect(textsOf(await shownTo(GOAL, { store }, { scope }))).toContain(REPOSITORY_LESSON);
    expect(textsOf(await shownTo(GOAL, { store }))).toEqual([]);
  });
});
