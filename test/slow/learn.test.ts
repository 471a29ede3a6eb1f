import { existsSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { chatServer } from "../support/server.js";

const actor = (prompt) => (prompt.includes("Answer: card_arrival") ? "card_arrival" : "other");
const CSV = `Task;Answer\r\n${Array.from({ length: 30 }, (_, at) => `My card ${at} has not come; card_arrival`).join("\r\n")}`;

test("runs and batches in any folder of a repository load the file that learn wrote at its root", async () => {
  const server = await chatServer({ actor });
  const { reflexion, path } = project({
    ".git/HEAD": "",
    "app/tasks.csv": `\ufeff${CSV}`,
    "app/new.jsonl": '{"task":"My card is late"}',
  });
  const inApp = (...args) => reflexion([...args, server.flags], { cwd: path("app") });
  const check = ["--check", "grep -q card_arrival", "--max-trials", "1"];
  expect((await inApp("batch", "new.jsonl", check)).code).toBe(1);

  const learned = await reflexion([
    "learn",
    "app/tasks.csv",
    "--methods",
    "examples",
    server.flags,
  ]);
  expect([learned.code, learned.stdout]).toEqual([
    0,
    expect.stringMatching(/examples +10 +\+100.*Adopted examples/s),
  ]);
  expect([existsSync(path("reflexion.memory.jsonl")), existsSync(path("app/.reflexion"))]).toEqual([
    true,
    false,
  ]);

  const run = (...flags) => inApp("run", "My card is late", check, flags);
  expect(await run("--run-id", "a")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("6 examples"),
  });
  expect((await inApp("batch", "new.jsonl", check)).code).toBe(0);
  expect((await run("--memory", "none")).code).toBe(1);

  writeFileSync(path("reflexion.memory.jsonl"), "<<<<<<< HEAD\n");
  expect(await run()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/line 1.*merge conflict/),
  });
  rmSync(path("reflexion.memory.jsonl"));
  expect((await reflexion(["resume", "a"])).code).toBe(0);
});

test("a review's correction becomes the example, which can be listed, shown and retired", async () => {
  const server = await chatServer({ actor });
  const { reflexion } = project({ "right.txt": "card_arrival\r\n" });
  const run = (task, ...flags) =>
    reflexion(["run", task, "--check", "true", "--examples", "2", server.flags, flags]);
  await run("My card has not come", "--run-id", "a");
  expect((await reflexion(["review", "a"])).code).toBe(2);
  const { example } = (
    await reflexion(["review", "a", "--correct", "@right.txt", "--json"])
  ).json();
  expect((await reflexion(["examples", "list"])).stdout).toMatch(
    /retired.*other\n.*active.*card_arrival/,
  );
  expect((await reflexion(["examples", "show", example.id])).stdout).toMatch(/In place of +other/);
  expect((await run("My card is late", "--run-id", "b")).stdout).toBe("card_arrival\n");
  expect((await reflexion(["runs", "show", "b"])).stdout).toContain(`Example ${example.id}`);
  expect((await reflexion(["examples", "retire", example.id])).stdout).toContain("Retired example");
});
