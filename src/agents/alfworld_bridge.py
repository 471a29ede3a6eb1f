"""Serves one game of ALFWorld's own engine over the bridge's protocol: see bridge.ts."""

import json
import os
import sys

# The engine's native planner prints to descriptor 1.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def start(path: str):
    try:
        import textworld
        from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
    except ImportError as error:
        sys.exit(
            f"ALFWorld's engine is missing ({error}). Install it with:"
            f" {sys.executable} -m pip install alfworld 'textworld[pddl]'"
        )
    infos = textworld.EnvInfos(won=True, admissible_commands=True)
    return textworld.start(path, infos, wrappers=[AlfredDemangler(shuffle=False)])


game = start(sys.argv[1])
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "reset":
        state, done = game.reset(), False
        text = state.feedback.removeprefix("-= Welcome to TextWorld, ALFRED! =-")
    else:
        state, _, done = game.step(request["action"])
        text = state.feedback
    answer = {
        "text": text.strip(),
        "actions": state["admissible_commands"],
        "done": bool(done),
        "won": bool(state["won"]),
    }
    print(json.dumps(answer), file=answers, flush=True)
