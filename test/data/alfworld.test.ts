import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { alfworld, play } from "../../src/agents/index.js";
import { solve } from "../../src/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { folderWith } from "../support/cli.js";
import { dataPath } from "../support/data.js";

/** The engine's own winning plan. It reaches no prompt: here it is a scripted model's replies. */
const WALKTHROUGH = `import json, sys, textworld
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
game = textworld.start(sys.argv[1], textworld.EnvInfos(policy_commands=True), wrappers=[AlfredDemangler(shuffle=False)])
print(json.dumps(game.reset()["policy_commands"]))`;

test.each(["pick_and_place", "pick_clean", "pick_heat", "pick_cool", "look_at", "pick_two"])(
  "the right actions win a real %s game, and the same without the taking do not",
  async (kind) => {
    const folder = folderWith();
    execFileSync("tar", ["-xf", dataPath("alfworld/valid_unseen.tar.gz"), "-C", folder]);
    const name = readdirSync(folder, { recursive: true })
      .sort()
      .find((each) => each.includes(`/${kind}`) && each.endsWith(".tw-pddl"));
    const file = join(folder, name);
    const right = JSON.parse(
      execFileSync("python3", ["-c", WALKTHROUGH, file], { encoding: "utf8" })
        .trim()
        .split("\n")
        .at(-1),
    );
    const wrong = right.map((action) => (action.startsWith("take") ? "inventory" : action));
    const game = await alfworld(file);
    onTestFinished(game.close);
    const model = scriptedModel([...wrong, ...right].map((action) => `Action: ${action}`));
    const result = await solve(game.goal, {
      model,
      strategy: "retry",
      ...play(game, { maxSteps: right.length }),
    });
    expect(result.trials.map(({ verdict }) => verdict.status)).toEqual(["failed", "passed"]);
    expect(result.output).toEqual(right);

    const sentences = right.map(
      (action) => `Action: ${action.replace(/ from .*/, "").replace(/\w+ \d+/g, "the $&")}.`,
    );
    const reworded = await solve(game.goal, {
      model: scriptedModel(sentences),
      strategy: "single",
      ...play(game, { maxSteps: right.length }),
    });
    expect(reworded.status).toBe("passed");
  },
);
