import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { repository } from "../support/repository.js";

const usage = { inputTokens: 1e6, outputTokens: 1e5 };

/** Runs `fix` with a stand-in for Cursor that changes a file, and prints this result. */
function fixWith(result, flags, config) {
  const bin = folderWith({
    "cursor-agent": `#!/bin/sh\necho $$ > n\necho '${JSON.stringify({ type: "result", ...result })}'\n`,
  });
  chmodSync(join(bin, "cursor-agent"), 0o755);
  const { cwd, reflexion } = repository();
  if (config) writeFileSync(join(cwd, "reflexion.config.json"), JSON.stringify(config));
  const env = { PATH: bin + delimiter + process.env.PATH };
  return reflexion(["fix", "Mend", "--check", "false", "--max-trials", "2", "--json", flags], {
    env,
  });
}

const CURSOR = ["--preset", "cursor", "--budget-usd", "1"];

test("a budget in dollars for an agent that reports none says how to give a price", async () => {
  const { code, stderr } = await fixWith({ usage }, CURSOR);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--price cursor=IN,OUT")]);
  const { json } = await fixWith({ usage }, ["--agent", "cursor-agent", "--budget-usd", "1"]);
  expect(json().message).toContain("--price IN,OUT");
});

test.each([
  [["--price", "1,10"], undefined],
  [["--price", "cursor=1,10"], undefined],
  [[], { price: "cursor=1,10" }],
])("a price from %j or the config %j keeps the budget", async (flags, config) => {
  const { json } = await fixWith({ usage }, [...CURSOR, ...flags], config);
  expect(json()).toMatchObject({ stopReason: "budget", usage: { ...usage, usd: 2 } });
});

test.each([
  [["--preset", "cursor"], null],
  [[...CURSOR, "--price", "1,10"], 0],
])("usage in an unknown form is said to be unknown, under %j", async (flags, usd) => {
  const { json, stderr } = await fixWith({ usage: { spent: 9 } }, flags);
  expect(json()).toMatchObject({ trials: [{}, {}], usage: { usd, estimated: true } });
  expect(stderr).toMatch(/no usage that can be read[\s\S]*usage unknown/);
});
