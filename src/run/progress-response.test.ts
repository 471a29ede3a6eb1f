import { expect, test } from "vitest";
import { approval, progressResponse, stream } from "../index.js";
import { scriptedModel } from "../testing/index.js";

const run = (drafts, more = {}) =>
  stream("SECRET task", {
    model: scriptedModel(drafts),
    instructions: "SECRET persona",
    critic: ({ output }) =>
      !output.includes("SECRET") || { passed: false, feedback: `Not ${output}` },
    strategy: "last-attempt",
    budget: { trials: 2 },
    ...more,
  });
const eventsOf = async (response) =>
  (await response.text())
    .split("\n\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line.replace(/^data: /, "")));

test("a page gets the progress and the output that passed, whole", async () => {
  const response = progressResponse(run(["SECRET draft", "a\n\ndata: b"]));
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  const events = await eventsOf(response);
  expect(events.map(({ type }) => type)).toEqual([
    "start",
    "trial",
    "verdict",
    "trial",
    "verdict",
    "result",
  ]);
  expect(events.at(-1)).toMatchObject({ status: "passed", output: "a\n\ndata: b" });
  expect(JSON.stringify(events)).not.toContain("SECRET");
});

test.for([
  ["fails", { stopReason: "max-trials" }, {}],
  ["throws", { errorCode: "role" }, { actor: () => Promise.reject(new Error("SECRET")) }],
  ["cannot start", { type: "error", errorCode: "usage" }, { model: "SECRET" }],
  ["waits", { stopReason: "waiting" }, { critic: approval(), store: ":memory:" }],
])("nothing private is sent when the run %s", async ([, last, options]) => {
  const events = await eventsOf(progressResponse(run(["SECRET 1", "SECRET 2"], options)));
  expect(events.at(-1)).toMatchObject(last);
  expect(JSON.stringify(events)).not.toContain("SECRET");
});

test("drafts are sent when asked for, and prompts never", async () => {
  const text = await progressResponse(run(["SECRET draft", "good"]), { drafts: true }).text();
  expect(text).toContain('"feedback":"Not SECRET draft"');
  expect(text).not.toMatch(/SECRET (task|persona)/);
});

test("a page that leaves aborts a run that is silent", async () => {
  const silent = run([], { actor: () => new Promise(() => {}) });
  const reader = progressResponse(silent).body.getReader();
  await reader.read();
  await reader.read();
  await reader.cancel();
  expect((await silent.result).stopReason).toBe("aborted");
});
