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
  return `You are in a house. Name each thing with its number, as in "go to desk 1". Go to a place before you act there. You can hold one thing. The commands are:
go to PLACE
open PLACE
close PLACE
take THING from PLACE
${put}
clean THING with sinkbasin 1
heat THING with microwave 1
cool THING with fridge 1
use LAMP
inventory
"Nothing happens." means that the command is not possible now.`;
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
  const put = grammar.includes("in/on") ? "put THING in/on PLACE" : "move THING to PLACE";
  return { ...bridge(python, [SCRIPT, file], { rules: rulesFor(put) }), goal };
}
