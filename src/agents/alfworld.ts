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

/** A `game.tw-pddl` in ALFWorld's own engine, which `python` (by default `python3`) must have. */
export async function alfworld(
  file: string,
  { python = "python3" }: { python?: string } = {},
): Promise<AlfworldGame> {
  const game = await readJson(file);
  const grammar = isRecord(game) && game.pddl_problem ? `${game.grammar}` : "";
  const goal = /Your task is to: ([^"\n]+)/.exec(grammar)?.[1];
  if (!goal) throw usageError(`${file} is not a game of ALFWorld. Name a game.tw-pddl file.`);
  return { ...bridge(python, [SCRIPT, file]), goal };
}
