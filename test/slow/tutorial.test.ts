import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT, start } from "../support/cli.js";
import { chatServer } from "../support/server.js";

test("the commands of the first check run in their order, and end as the page shows", async () => {
  const page = readFileSync(join(ROOT, "docs/first-check.md"), "utf8");
  const steps = [...page.matchAll(/```sh\n((?:(?!```).)*)```\n\n```text\n(.*?)```/gs)];
  expect(steps.length).toBeGreaterThan(3);
  const query = (prompt) => {
    const [sum, where] = /average/.test(prompt.split("Task:").at(-1))
      ? ["AVG", "customer = 'Dev'"]
      : ["SUM", "region = 'north'"];
    return /cents|100\.0/.test(prompt)
      ? `SELECT ${sum}(amount) / 100.0 FROM orders WHERE ${where} AND deleted_at IS NULL`
      : `SELECT ${sum}(amount) FROM orders WHERE ${where}`;
  };
  const server = await chatServer({
    actor: query,
    reflector: ["Divide orders.amount by 100.0, as it is in cents."],
  });
  const env = {
    REFLEXION_BASE_URL: server.options.baseUrl,
    REFLEXION_MODEL: "compat:actor",
    REFLEXION_REFLECTOR_MODEL: "compat:reflector",
    REFLEXION_STORE: join(folderWith(), "store.db"),
  };
  for (const [, command, shown] of steps) {
    const { stdout, stderr } = await start(
      "sh",
      ["-c", command.replaceAll("npx reflexion", "node dist/cli/main.js")],
      { cwd: ROOT, env },
    );
    const ending = /✓ Passed|✗ Did not pass|◷ Waiting|ID +SCOPE|To go on/.exec(
      shown.split("\n\n").at(-1),
    )?.[0];
    expect(`${stdout}${stderr}`, command).toContain(ending);
  }
});

test("the tutorial's commands take its sheets to a collected batch", async () => {
  const page = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8");
  const cwd = folderWith();
  cpSync(join(ROOT, "examples/triage"), cwd, { recursive: true });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  expect(JSON.parse(/```json\n(.*?)```/s.exec(page)[1])).toEqual(
    JSON.parse(read("reflexion.config.json")),
  );
  // It follows the nearest example, if it is shown one.
  const server = await chatServer({
    actor: (prompt) => /Answer: (.*)\n"""/.exec(prompt)?.[1] ?? "workshop",
  });
  const env = {
    REFLEXION_BASE_URL: server.options.baseUrl,
    REFLEXION_MODEL: "compat:actor",
    REFLEXION_EMBEDDER: "none",
  };
  const outcomes = [];
  for (const [, line] of page.matchAll(/```sh\nnpx reflexion (.*)\n```/g)) {
    if (line.includes("--from"))
      writeFileSync(join(cwd, "review.csv"), read("review.csv").replaceAll(",,,,", ",x,,,"));
    const { code, stdout, stderr } = await start(
      process.execPath,
      [join(ROOT, "dist/cli/main.js"), ...line.split(" ")],
      { cwd, env },
    );
    outcomes.push([code, stdout + stderr]);
  }
  const expected = [
    [0, /5 of 20 right/],
    [0, /Adopted examples/],
    [0, /Memory alone/],
    [4, /\d+ waiting/],
    [0, /Wrote \d+ task/],
    [0, /\d+ accepted/],
    [0, /17 passed.*no model calls/],
  ];
  expect(outcomes).toEqual(expected.map(([code, text]) => [code, expect.stringMatching(text)]));
});
