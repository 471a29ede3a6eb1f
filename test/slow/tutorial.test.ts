import { readFileSync } from "node:fs";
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
