import { fileURLToPath } from "node:url";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { readJson } from "../system/files.js";
import { type BridgedEnvironment, bridge } from "./bridge.js";

const SCRIPT = fileURLToPath(new URL("./alfworld_bridge.py", import.meta.url));

export interface AlfworldGame extends BridgedEnvironment {
  /** Such as "put a clean mug in coffeemachine." */
  goal: string;
}

function rulesFor(put: string): string {
  return `You are in a house. Go to a place before you act there. You can hold one thing. "Nothing happens." means that the command is not possible now. Commands have these forms, with the names and numbers of what you see:
Action: go to shelf 2
Action: open drawer 3
Action: take cup 1 from shelf 2
Action: ${put}
Action: clean cup 1 with sinkbasin 1
Action: heat cup 1 with microwave 1
Action: cool cup 1 with fridge 1
Action: use desklamp 1
Action: inventory`;
}

/** A `game.tw-pddl` in ALFWorld's own engine, which `python` (by default `python3`) must have. */
export async function alfworld(
  file: string,
  { python = "python3" }: { python?: string } = {},
): Promise<AlfworldGame> {
  const game = await readJson(file);
  const grammar = isRecord(game) && game.pddl_problem ? `${game.grammar}` : "";
  const goal = /Your task is to: ([^"\n]+)/.exec(grammar)?.[1];
  if (!goal) throw usageError(`${file} is not a game of ALFWorld. Name a game.tw-pddl file.`);
  // The command changed between releases of the games.
  const put = grammar.includes("in/on") ? "put cup 1 in/on drawer 3" : "move cup 1 to drawer 3";
  return { ...bridge(python, [SCRIPT, file], { rules: rulesFor(put) }), goal };
}
