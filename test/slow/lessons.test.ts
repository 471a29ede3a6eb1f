import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, ROOT, start } from "../support/cli.js";
import { chatServer, HANG } from "../support/server.js";

const LESSON = "Colours for the logo must be warm.";
const CHECK = ["--check", "grep -q red || { echo Too cold; exit 1; }"];
const actor = (prompt) => (prompt.includes("warm") ? "red" : "blue");

test("a lesson from one process saves the next its failure, in its scope only", async () => {
  const server = await chatServer({ actor, reflector: [LESSON] });
  const { reflexion } = project();
  const run = (...flags) =>
    reflexion(["run", "Pick a colour for the logo", CHECK, server.flags, "--json", flags]);
  expect((await run()).stderr).toContain(`Learned: ${LESSON}`);
  expect((await run()).json()).toMatchObject({
    trials: { length: 1 },
    lessons: [{ text: LESSON }],
    usage: { calls: 1 },
  });
  expect((await run("--no-lessons")).json().lessons).toEqual([]);
  expect((await run("--scope", "other")).json().lessons).toEqual([]);

  const [lesson] = (await reflexion(["lessons", "list", "--json"])).json();
  expect(lesson).toMatchObject({ text: LESSON, scope: "default", status: "active", uses: 1 });
  expect((await reflexion(["lessons", "show", lesson.id])).stdout).toMatch(
    /Too cold[\s\S]*too thin/,
  );
  await reflexion(["lessons", "retire", lesson.id]);
  expect((await run()).json().lessons).toEqual([]);
});

test("after kill -9 while a lesson is worded, resume credits and learns once", async () => {
  const server = await chatServer({
    actor: ["blue", "red"],
    reflector: (_prompt, index) => (index === 1 && running.child.kill("SIGKILL") ? HANG : LESSON),
  });
  const { reflexion } = project();
  await reflexion(["lessons", "add", "A logo has one colour."]);
  const running = reflexion([
    "run",
    "Pick a colour for the logo",
    CHECK,
    server.flags,
    "--run-id",
    "r",
  ]);
  await running;
  expect((await reflexion(["resume", "r"])).code).toBe(0);
  expect((await reflexion(["lessons", "list", "--json"])).json()).toMatchObject([
    { uses: 1 },
    { text: LESSON },
  ]);
});

test("lessons are exported, edited, imported, removed and cleared", async () => {
  const { reflexion, path } = project();
  const texts = async () =>
    (await reflexion(["lessons", "list", "--json"])).json().map(({ text }) => text);
  const { id } = (await reflexion(["lessons", "add", "First thing", "--json"])).json();
  await reflexion(["lessons", "add", "Kept elsewhere", "--scope", "other"]);
  const { stdout: file } = await reflexion(["lessons", "export"]);

  writeFileSync(path("bad.jsonl"), `${file}{"text": "Added"}\nnonsense\n`);
  expect(await reflexion(["lessons", "import", "bad.jsonl"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("line 4"),
  });
  writeFileSync(
    path("good.jsonl"),
    `\ufeff${file.replace("First", "Edited")}{"text": "Added"}`,
    "utf16le",
  );
  await reflexion(["lessons", "import", "good.jsonl"]);
  expect(await texts()).toEqual(["Edited thing", "Added", "Kept elsewhere"]);

  expect((await reflexion(["lessons", "remove", id])).code).toBe(0);
  expect((await reflexion(["lessons", "remove", id])).code).toBe(2);
  await reflexion(["lessons", "clear"]);
  expect(await texts()).toEqual(["Kept elsewhere"]);
});

test("4 processes that learn at once lose no lesson and duplicate none", async () => {
  const writer = `
    import { equals, openStore, solve } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    import { scriptedActor, scriptedModel } from ${JSON.stringify(join(ROOT, "dist/testing/index.js"))};
    const store = await openStore(".reflexion/");
    for (let n = 0; n < 40; n++) {
      for (const text of [\`Shared rule \${n} holds.\`, \`Writer \${process.argv[2]} found fact \${n + 100}.\`]) {
        const roles = { actor: scriptedActor(["a", "b"]), critic: equals("b"), reflectorModel: scriptedModel([text]) };
        await solve("Count me", { ...roles, store, strategy: "retry", lessons: { withhold: 0 } });
      }
    }`;
  const { reflexion, cwd } = project({ "writer.mjs": writer });
  await reflexion(["lessons", "add", "Count me in."]);
  const writers = await Promise.all(
    ["1", "2", "3", "4"].map((n) => start(process.execPath, ["writer.mjs", n], { cwd })),
  );
  expect(writers.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
  const lessons = (await reflexion(["lessons", "list", "--json"])).json();
  expect(lessons).toHaveLength(1 + 40 + 4 * 40);
  expect(new Set(lessons.map(({ text }) => text)).size).toBe(lessons.length);
  expect(lessons[0].uses).toBe(4 * 80);
});
