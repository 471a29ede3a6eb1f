import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { approval, program } from "../../src/index.js";
import { project } from "../support/cli.js";
import { chatServer } from "../support/server.js";

const TEXT = { type: "string" };
const triage = {
  instruction: "@triage.md",
  input: { type: "object", properties: { message: TEXT }, required: ["message"] },
  output: "ticket.json",
};
const ITEMS = "lamp desk chair shelf rug clock mirror sofa bed stool bench vase fan mat".split(" ");
const FILES = {
  "reflexion.config.json": JSON.stringify({
    instructions: "For other work.",
    programs: { triage },
  }),
  "triage.md": "Name the team.",
  "ticket.json": JSON.stringify({
    type: "object",
    properties: { team: TEXT, item: TEXT },
    required: ["team", "item"],
  }),
  "training.csv": `Message;Team;Item\n${ITEMS.map((item) => `My ${item} is late;heron;${item}\n`).join("")}`,
  "test.csv": `id,message,team,item,status\n${["cup", "pot", "pan", "jug", "tray"].map((item) => `${item}-1,My ${item} is late,heron,${item},=1+1\n`).join("")}`,
};
/** Right about the team only once it has been shown it. */
const actor = (prompt) =>
  JSON.stringify({
    team: prompt.includes("heron") ? "heron" : "post",
    item: [...prompt.matchAll(/My (\w+)/g)].at(-1)[1],
  });

test("a program of the config is scored, learned, run over a file, and guarded in CI", async () => {
  const server = await chatServer({ actor });
  const { reflexion, read, path } = project(FILES);
  const named = (...args) => reflexion([...args, "--program", "triage", server.flags]);

  const before = await named("eval", "test.csv", "--min", "0.5");
  expect(before.code).toBe(1);
  expect(before.stdout).toMatch(
    /team +0\/5.*item +5\/5.*5 +team +heron +post.*0 of 5 right.*below the minimum/s,
  );
  expect(before.stderr).toContain("no model is shown status");
  expect(server.requests[0].body.messages[0].content).toBe("Name the team.");

  expect(
    (await named("learn", "training.csv", "--methods", "examples", "--json")).json().adopted,
  ).toBe(true);
  const after = await named("eval", "test.csv", "--json", "--out", "scores.csv");
  expect([after.code, after.json().right]).toEqual([0, 5]);
  expect(read("scores.csv")).toMatch(
    /^\ufeffid,task.message,answer.team,answer.item,output.team,output.item,right,/,
  );
  writeFileSync(path("baseline.json"), after.stdout);
  const worse = await named(
    "eval",
    "test.csv",
    "--baseline",
    "baseline.json",
    "--memory",
    "none",
    "--json",
  );
  expect([worse.code, worse.stderr]).toEqual([
    1,
    expect.stringMatching(/5 rows got worse.*cup-1.*post, not heron.*tray-1/s),
  ]);

  expect((await named("run", "My mug is late", "--json")).json().output).toEqual({
    team: "heron",
    item: "mug",
  });
  const batch = await named("batch", "test.csv", "--out", "results.csv");
  expect(batch).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("5 of 5 equal their answers"),
  });
  expect(read("results.csv")).toMatch(
    /^\ufeffid,message,team,item,row.status,output.team,output.item,right,status,.*\ncup-1,My cup is late,heron,cup,'=1\+1,heron,cup,true,passed,/,
  );
  expect((await named("batch", "test.csv", "--out", "./test.csv")).stderr).toContain(
    "would replace",
  );

  const listed = (await reflexion(["examples", "list", "--json"])).json();
  expect(listed).toMatchObject({
    length: 14,
    0: { program: "triage", file: "reflexion.memory.jsonl" },
  });
  expect((await reflexion(["examples", "show", listed[0].id])).stdout).toMatch(
    /From +reflexion.memory.jsonl/,
  );
  expect((await reflexion(["examples", "remove", listed[0].id])).stderr).toContain(
    "delete its line",
  );
  expect((await reflexion(["examples", "list", "--program", "other", "--json"])).json()).toEqual(
    [],
  );
});

test.each([
  [FILES["reflexion.config.json"], /no program triag\. It has: triage/],
  [
    '{"programs":{"triag":{"instrction":"x"}}}',
    /"instrction" in the program triag .* is not a setting/,
  ],
  ['{"programs":["triag"]}', /must give each by its name/],
])("a mistake in naming a program is explained: %s", async (config, message) => {
  const { reflexion } = project({ "reflexion.config.json": config });
  expect(await reflexion(["run", "x", "--program", "triag"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test("the command goes on with a library's run, by the config's program of that name", async () => {
  const server = await chatServer({ actor: ["one", "two"], reflector: ["Longer."] });
  const reply = { ...server.options, instruction: "Be brief." };
  const { reflexion, path } = project({
    "reflexion.config.json": JSON.stringify({ programs: { reply: { ...reply, approval: true } } }),
  });
  await program({ ...reply, name: "reply", critic: approval(), store: path(".reflexion") }).run(
    "Greet Ada",
    { runId: "r" },
  );
  expect(await reflexion(["review", "r", "--reject", "Too short"])).toMatchObject({
    code: 4,
    stdout: "two\n",
  });
  expect((await reflexion(["review", "r", "--accept"])).code).toBe(0);
});

test("a batch uses a template, a row's document and draft, and runs a column only when told to", async () => {
  const server = await chatServer({ actor: ["made"] });
  const { reflexion, path } = project({
    "rows.csv": "word,document,draft,check\nsum,a.txt,,touch ran\nlist,,kept,true\n",
    "a.txt": "Total 12",
  });
  const batch = (...flags) =>
    reflexion([
      "batch",
      "rows.csv",
      "--template",
      "Please {{word}}",
      "--check",
      "true",
      server.flags,
      flags,
    ]);
  const { stdout, stderr } = await batch();
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).output),
  ).toEqual(["made", "kept"]);
  expect(server.requests.map(({ body }) => body.messages.at(-1).content)).toEqual([
    expect.stringMatching(/Total 12.*Please sum/s),
  ]);
  expect([existsSync(path("ran")), stderr]).toEqual([
    false,
    expect.stringContaining("--run-checks"),
  ]);
  await batch("--run-checks");
  expect(existsSync(path("ran"))).toBe(true);
});
