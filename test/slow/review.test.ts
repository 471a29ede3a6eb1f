// Reviews in bulk, through the command.
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { csvLine } from "../../src/system/csv-line.js";
import { readRows } from "../../src/system/rows.js";
import { project } from "../support/cli.js";
import { chatServer } from "../support/server.js";
import { TEAMS, taskIn, teamOf, tickets } from "../support/tickets.js";

const linesOf = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");

async function triageProject(files = {}) {
  const wrongOnRefunds = (task) => (task.includes("refund") ? "account" : teamOf(task));
  const server = await chatServer({ actor: (prompt) => wrongOnRefunds(taskIn(prompt)) });
  const triage = {
    instruction: "Name the team.",
    output: { enum: TEAMS },
    model: "compat:actor",
    maxError: 0.1,
  };
  const config = {
    baseUrl: server.options.baseUrl,
    embedder: "none",
    seed: 1,
    programs: { triage },
  };
  return { server, ...project({ "reflexion.config.json": JSON.stringify(config), ...files }) };
}

test("a batch waits, is answered in a spreadsheet and is collected, and later ones need fewer people", async () => {
  const weeks = [1, 2, 3].map((week) => [`week${week}.jsonl`, linesOf(tickets(70, week))]);
  const { reflexion, path, server } = await triageProject(Object.fromEntries(weeks));
  const batch = (week) =>
    reflexion(["batch", `week${week}.jsonl`, "--program", "triage", "--out", "out.csv"]);
  const cellsOf = async (name) => (await readRows(path(name))).map(({ fields }) => fields);
  const answer = async () => {
    await reflexion(["review", "--list", "--out", "review.csv"]);
    const rows = (await cellsOf("review.csv")).map((row) =>
      row.output === teamOf(row.task)
        ? { ...row, accept: "x" }
        : { ...row, answer: teamOf(row.task) },
    );
    const names = [...new Set(rows.flatMap(Object.keys))];
    writeFileSync(
      path("review.csv"),
      [names, ...rows.map((row) => names.map((name) => row[name]))].map(csvLine).join(""),
    );
    return reflexion(["review", "--from", "review.csv"]);
  };

  const first = await batch(1);
  expect(first.code).toBe(4);
  expect(first.stderr).toMatch(/70 waiting[\s\S]*at least \d+ more reviews[\s\S]*review --list/);
  expect((await reflexion(["review", "--list", "--json", "--limit", "2"])).json()).toMatchObject([
    { task: tickets(70, 1)[0].task, trial: 1, confidence: 0.5, program: "triage" },
    {},
  ]);
  expect(await answer()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+ accepted · [1-9]\d* corrected/),
  });
  const calls = server.requests.length;
  expect((await batch(1)).code).toBe(0);
  expect(server.requests).toHaveLength(calls);
  for (const { task, output, status } of await cellsOf("out.csv"))
    expect([output, status]).toEqual([teamOf(task), "passed"]);

  await batch(2);
  await answer();
  await batch(3);
  const passed = (await cellsOf("out.csv")).filter(({ status }) => status === "passed");
  expect(passed.length).toBeGreaterThan(35);
  expect(passed.filter(({ task, output }) => output !== teamOf(task))).toEqual([]);
  expect((await reflexion(["review"])).stdout).toMatch(
    /NO PERSON +NO CALL[\s\S]*in all +210[\s\S]*90% sure that at most 10%[\s\S]*Waiting for a review/,
  );
});

test("one run waits, and its review prints the result", async () => {
  const { reflexion } = await triageProject();
  const run = await reflexion([
    "run",
    "A refund, please",
    "--program",
    "triage",
    "--run-id",
    "one",
  ]);
  expect(run).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/reflexion review one --trial 1/),
  });
  expect(await reflexion(["review", "one", "--correct", "billing"])).toMatchObject({
    code: 0,
    stdout: "billing\n",
  });
  expect((await reflexion(["review", "--list"])).stdout).toBe("Nothing waits for a review.\n");
});

test("a batch can wait for approval, and a bad row of decisions does not stop the rest", async () => {
  const server = await chatServer({ actor: ["=SUM(A1)"] });
  const { reflexion, path, read } = project({ "tasks.jsonl": linesOf(tickets(2)) });
  const batch = () =>
    reflexion(["batch", "tasks.jsonl", "--approval", "--no-lessons", server.flags]);
  expect((await batch()).code).toBe(4);
  const listed = (await reflexion(["review", "--list", "--json", "--out", "list.csv"])).json();
  expect(read("list.csv")).toContain("'=SUM(A1)");
  writeFileSync(
    path("done.jsonl"),
    `{"runId": "none", "accept": true}\nnot json\n${linesOf(listed.map((row) => ({ ...row, accept: true })))}`,
  );
  const taken = await reflexion(["review", "--from", "done.jsonl"]);
  expect(taken).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^2 accepted.*2 not taken\n2 runs will go on/),
  });
  expect(taken.stderr).toMatch(/line 1: There is no run none[\s\S]*line 2/);
  expect((await reflexion(["review", "--list", "--json"])).json()).toEqual([]);
  expect((await batch()).code).toBe(0);
});
