"""Prints the engine's own winning actions for a game. Only demonstrations are made from them."""

import json
import sys

import textworld
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler

infos = textworld.EnvInfos(policy_commands=True)
game = textworld.start(sys.argv[1], infos, wrappers=[AlfredDemangler(shuffle=False)])
print(json.dumps(game.reset()["policy_commands"]))
