import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { alfworld, play } from "../../src/agents/index.js";
import { exampleBook, openStore, solve } from "../../src/index.js";
import { folderWith } from "../support/cli.js";
import { dataPath } from "../support/data.js";
import { preferring } from "../support/text-worlds.js";

/** The engine's own winning plan. Here it is a demonstration for another game. */
const WALKTHROUGH = `import json, sys, textworld
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
game = textworld.start(sys.argv[1], textworld.EnvInfos(policy_commands=True), wrappers=[AlfredDemangler(shuffle=False)])
print(json.dumps(game.reset()["policy_commands"]))`;

test.each(["pick_and_place", "pick_clean", "pick_heat", "pick_cool", "look_at", "pick_two"])(
  "a demonstration of %s wins another real game of that kind, and its first steps alone do not",
  async (kind) => {
    const folder = folderWith();
    execFileSync("tar", ["-xf", dataPath("alfworld/valid_unseen.tar.gz"), "-C", folder]);
    const files = readdirSync(folder, { recursive: true })
      .sort()
      .filter((each) => each.includes(`/${kind}`) && each.endsWith(".tw-pddl"))
      .map((each) => join(folder, each));
    const printed = execFileSync("python3", ["-c", WALKTHROUGH, files[0]], { encoding: "utf8" });
    const actions = JSON.parse(printed.trim().split("\n").at(-1));
    const game = await alfworld(files.at(-1));
    onTestFinished(game.close);
    const isEnough = async (demonstration) => {
      const store = await openStore(":memory:");
      await exampleBook(store).add((await alfworld(files[0])).goal, JSON.stringify(demonstration));
      const { trials } = await solve(game.goal, {
        model: preferring(/^open/, /^no$/, /^none/),
        store,
        lessons: { examples: 1, learn: false },
        strategy: "single",
        ...play(game, { maxSteps: 70 }),
      });
      return trials[0].verdict.status === "passed" && trials[0].state.followed?.wasEnough;
    };
    expect(await isEnough(actions)).toBe(true);
    expect(await isEnough(actions.slice(0, 2))).toBeFalsy();
  },
);
