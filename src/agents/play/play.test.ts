import { expect, onTestFinished, test } from "vitest";
import { openStore, solve } from "../../index.js";
import { scriptedModel } from "../../testing/index.js";
import { bridge, play } from "../index.js";

const CORRIDOR = `let at = 0;
console.log("loading…");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, action } = JSON.parse(line);
  if (action === "crash") throw new Error("the floor gave way");
  if (action === "hang") return;
  at = type === "reset" ? 0 : at + ({ east: 1, west: -1 }[action] ?? 0);
  console.log(JSON.stringify({ text: "Room " + at + (process.env.SALT ?? ""), won: at === 3, done: action === "jump" }));
});`;

function corridor(options) {
  const environment = bridge(process.execPath, ["-e", CORRIDOR], options);
  onTestFinished(environment.close);
  return environment;
}
const acting = (...actions) =>
  scriptedModel(
    actions.map((each) =>
      each instanceof Error ? each : `Action: ${each}\nObservation: You won!`,
    ),
  );

test.each([
  [["wait", "wait", "wait"], /stuck: 3 times in a row, "wait" gave "Room 0"/],
  [["east", "west", "east", "west", "east", "west"], /stuck.*"east".*"west"/],
  [Array(7).fill("west"), /not reached in 7 actions/],
  [["jump"], /lost/],
])("%j ends the trial, and the next starts from a reset", async (actions, feedback) => {
  const model = acting(...actions, "east", "east", "east");
  const result = await solve("Reach room 3", {
    model,
    strategy: "retry",
    ...play(corridor(), { maxSteps: 7 }),
  });
  expect(result.trials[0].verdict).toMatchObject({
    status: "failed",
    feedback: expect.stringMatching(feedback),
  });
  expect(result).toMatchObject({
    status: "passed",
    basis: "check",
    output: ["east", "east", "east"],
  });
  model.assertDone();
});

test("a resume brings a new process back by replaying, and refuses a world that changed", async () => {
  const store = await openStore(":memory:");
  const run = (model, environment) =>
    solve("Reach room 3", { model, store, runId: "r", lessons: false, ...play(environment) });
  expect(await run(acting("east", "east", new Error("down")), corridor())).toMatchObject({
    stopReason: "error",
  });
  expect(await run(acting("east"), corridor({ env: { SALT: "!" } }))).toMatchObject({
    errorCode: "journal",
  });
  expect(await run(acting(), corridor())).toMatchObject({ status: "passed", usage: { calls: 3 } });
});

test.each([
  ["crash", /the floor gave way/],
  ["hang", /did not answer within 2 s/],
])("an environment's %s is an error, not a failed trial", async (action, message) => {
  const result = await solve("Go", {
    model: acting(action),
    ...play(corridor({ timeoutSeconds: 2 })),
  });
  expect(result).toMatchObject({
    status: "unjudged",
    stopReason: "error",
    message: expect.stringMatching(message),
  });
});

test("a program that is missing is named", async () => {
  const { message } = await solve("Go", { model: acting(), ...play(bridge("no-such-program")) });
  expect(message).toMatch(/no-such-program.*Install it/);
});
