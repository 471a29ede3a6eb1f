"""Serves one game of TextWorldExpress: NAME PARAMETERS FOLD SEED. With `plan` after them, prints its goal and its own winning actions."""

import json
import sys

from textworld_express import TextWorldExpressEnv

name, parameters, fold, seed, *mode = sys.argv[1:]
world = TextWorldExpressEnv(envStepLimit=1000)


def reset():
    return world.reset(
        seed=int(seed), gameFold=fold, gameName=name, gameParams=parameters, generateGoldPath=bool(mode)
    )


if mode:
    _, info = reset()
    actions = []
    for action in world.getGoldActionSequence():
        actions.append(action)
        if world.step(action)[3]["tasksuccess"]:
            break
    print(json.dumps({"goal": info["taskDescription"], "actions": actions}))
    sys.exit()

for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "reset":
        text, info = reset()
    else:
        text, _, _, info = world.step(request["action"])
    answer = {
        "text": text.strip(),
        "actions": sorted(info["validActions"]),
        "won": bool(info["tasksuccess"]),
        "done": bool(info["taskfailure"]),
    }
    print(json.dumps(answer), flush=True)
