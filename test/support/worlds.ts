// Simulated models, in each of which another move pays. They measure the strategy, and no real model.
import { equals, openStore, solve } from "../../src/index.js";
import { scriptedModel } from "../../src/testing/index.js";

const FIRST = 0.3;

/** A retry's chance of a pass, from what its prompt shows. */
export const WORLDS = {
  "a draft misleads": ({ draft, reflection }) => (draft ? 0.02 : reflection ? 0.1 : FIRST),
  "any feedback misleads": ({ feedback, reflection }) => (feedback || reflection ? 0.03 : FIRST),
  "nothing helps": () => FIRST,
  "a revision pays": ({ draft }) => (draft ? 0.7 : 0.1),
  "a reflection pays": ({ reflection }) => (reflection ? 0.7 : 0.08),
  "a reflection pays without the draft": ({ draft, reflection }) =>
    reflection && !draft ? 0.7 : 0.08,
  "a reflection pays with the draft": ({ draft, reflection }) => (reflection && draft ? 0.7 : 0.08),
  "revisions pay, and then mislead": ({ draft }, late) =>
    draft ? (late ? 0.02 : 0.7) : late ? 0.4 : 0.1,
};

export const FIXED = ["retry", "last-attempt", "reflexion", "last-attempt-and-reflexion"];

/** The same luck for each strategy: a number from 0 to 1 for a task's trial. */
function luck(seed, task, trial) {
  let bits =
    Math.imul(seed + 1, 0x9e3779b1) ^
    Math.imul(task + 1, 0x85ebca6b) ^
    Math.imul(trial, 0xc2b2ae35);
  for (const factor of [0x7feb352d, 0x846ca68b]) bits = Math.imul(bits ^ (bits >>> 15), factor);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** With `strong`, the chance of a second model that costs ten times as much. */
export async function simulate(
  world,
  strategy,
  { seed = 1, tasks = 300, strong = 0, ...options } = {},
) {
  const store = strategy === "auto" ? await openStore(":memory:") : undefined;
  const total = { passes: 0, cost: 0 };
  for (let task = 0; task < tasks; task++) {
    let trial = 0;
    const modelOf = (id, price, chanceOf) =>
      scriptedModel(
        ({ messages }) => {
          const prompt = messages.at(-1).content;
          const counts = { inputTokens: 60 + Math.round(prompt.length / 4), outputTokens: 40 };
          if (prompt.includes("Reflect on why")) return { text: `Insight ${trial}`, ...counts };
          const [draft, feedback, reflection] = [
            "Failed attempt:",
            "Feedback:",
            "Reflections:",
          ].map((label) => prompt.includes(label));
          const chance = chanceOf({ draft, feedback, reflection }, ++trial);
          return { text: luck(seed, task, trial) < chance ? "right" : `wrong ${trial}`, ...counts };
        },
        { id, price: { input: price, output: price } },
      );
    const { status, usage } = await solve(`Task ${task}`, {
      model: modelOf("scripted:cheap", 1, (shown, at) =>
        at === 1 ? FIRST : world(shown, task >= tasks / 2),
      ),
      ...(strong && { escalateTo: modelOf("scripted:strong", 10, () => strong) }),
      ...(store && { store, lessons: false, trackRecord: "world" }),
      critic: equals("right"),
      strategy,
      seed,
      ...options,
    });
    total.passes += Number(status === "passed");
    total.cost += usage.usd;
  }
  await store?.close();
  return { ...total, each: total.cost / total.passes };
}

/** `auto` beside the fixed strategy that passes most, or a cheaper one that passes as many. */
export async function againstBest(world, seed) {
  const fixed = [];
  for (const strategy of FIXED) fixed.push(await simulate(world, strategy, { seed }));
  const [best] = fixed.sort((a, b) => b.passes - a.passes || a.each - b.each);
  const auto = await simulate(world, "auto", { seed });
  return { passes: auto.passes / best.passes, cost: auto.each / best.each };
}
