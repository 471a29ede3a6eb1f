"""Serves one of TextWorld's treasure hunts: LEVEL SEED. With `plan` after them, prints its goal and its own winning actions."""

import json
import os
import sys

import textworld
from textworld.challenges import treasure_hunter

level, seed, *mode = sys.argv[1:]
path = os.path.abspath(f".cache/treasure/{level}-{seed}.z8")
if not os.path.exists(path):
    options = textworld.GameOptions()
    options.seeds, options.path, options.force_recompile = int(seed), path, True
    textworld.generator.compile_game(treasure_hunter.make({"level": int(level)}, options), options)
infos = textworld.EnvInfos(
    won=True, admissible_commands=True, objective=True, policy_commands=True, description=True
)
game = textworld.start(path, infos)

if mode:
    state = game.reset()
    print(json.dumps({"goal": state["objective"], "actions": state["policy_commands"]}))
    sys.exit()

for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "reset":
        state, done = game.reset(), False
        text = state["description"]
    else:
        state, _, done = game.step(request["action"])
        text = state.feedback.split("\n>")[0]
    answer = {
        "text": text.strip(),
        "actions": state["admissible_commands"],
        "won": bool(state["won"]),
        "done": bool(done),
    }
    print(json.dumps(answer), flush=True)
