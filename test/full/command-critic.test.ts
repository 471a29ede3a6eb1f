import { expect, test } from "vitest";
import { hash } from "../../src/core/hash.js";
import { printedBy } from "../../src/critics/command.js";
import { agreement, attempt, command, solve } from "../../src/index.js";
import { scriptedActor } from "../../src/testing/index.js";

const vote = (line) =>
  solve("task", {
    actor: scriptedActor(["1", "2"]),
    critic: agreement({ key: printedBy(line) }),
    budget: { trials: 2 },
  });

test.each([
  ["echo same; cat >&2", [2]],
  ['echo "$REFLEXION_OUTPUT"', [2]],
  ['seq 200000 | dd obs="$(cat "$REFLEXION_OUTPUT")000" 2>/dev/null', [2]],
  ["seq 100000; cat; seq 100000", [1, 1]],
  [String.raw`printf "\\37$(cat)x"`, [1, 1]],
  ["echo no such table >&2", undefined],
])("votes by `%s` are %j", async (line, counts) => {
  expect((await vote(line)).votes?.map(({ count }) => count)).toEqual(counts);
});

test("a short result has the key that stored votes have", async () => {
  expect((await vote("echo same")).votes[0].key).toBe(hash("same"));
});

test.each([
  [{ trace: [{ tool: "refund" }] }, 'grep -q \'"tool":"refund"\' "$REFLEXION_TRACE"'],
  [{}, 'test -z "$REFLEXION_TRACE"'],
])("a check gets the trace of %j", async (details, line) => {
  const options = {
    actor: () => attempt("done", details),
    critic: command(line),
    strategy: "single",
  };
  expect((await solve("task", options)).status).toBe("passed");
});

test("the password of a URL that a check prints is not in its feedback", async () => {
  const critic = command("echo no route to redis://:abc@cache; exit 1");
  const { trials } = await solve("task", { actor: () => "a", critic, strategy: "single" });
  expect(trials[0].verdict.feedback).toBe("no route to redis://:[password]@cache");
});
