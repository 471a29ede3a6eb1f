import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../test/support/cli.js";
import { openStore } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { batch } from "./index.js";

async function setUp() {
  const [folder, store] = [folderWith(), await openStore(":memory:")];
  onTestFinished(() => store.close());
  const model = scriptedModel(() => "done");
  const run = async (tasks, options) => {
    const file = join(folder, "nightly.jsonl");
    writeFileSync(file, tasks.map((task) => JSON.stringify({ id: task, task })).join("\n"));
    const reasons = [];
    for await (const { stopReason } of batch(file, {
      store,
      model,
      critic: () => true,
      concurrency: 1,
      ...options,
    }))
      reasons.push(stopReason);
    return reasons.join();
  };
  return { folder, model, run };
}

test.for([undefined, "nightly"])(
  "each night's file gets its budget, and a mended file does not (id %s)",
  async (runId) => {
    const { run } = await setUp();
    // A call costs 15 tokens.
    const options = { runId, budget: { tokens: 30 } };
    expect(await run(["a", "b", "c"], options)).toBe("passed,passed,budget");
    expect(await run(["a", "b", "c"], options)).toBe("passed,passed,budget");
    expect(await run(["a", "b", "c2"], options)).toBe("passed,passed,budget");
    expect(await run(["d", "e", "f"], options)).toBe("passed,passed,budget");
  },
);

test("with another memory file or scope it is another batch", async () => {
  const { folder, model, run } = await setUp();
  const file = join(folder, "memory.jsonl");
  const callsWith = async (text, scope) => {
    writeFileSync(file, JSON.stringify({ kind: "lesson", text }));
    await run(["a"], { scope, lessons: { file } });
    return model.calls.length;
  };
  expect([
    await callsWith("Use cents."),
    await callsWith("Use cents."),
    await callsWith("Use whole euros."),
    await callsWith("Use whole euros.", "acme"),
  ]).toEqual([1, 1, 2, 3]);
});
