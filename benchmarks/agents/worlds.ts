// The games that agents are measured on, split so that no test game is used in development.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type AlfworldGame, alfworld, bridge } from "../../src/agents/index.js";
import { hash } from "../../src/core/hash.js";
import { dataPath } from "../data.js";

export type Split = "dev" | "test";

export interface World {
  games(split: Split): { id: string; open(): Promise<AlfworldGame> }[];
  /** From development games, which are then not played. */
  demonstrations(): Promise<{ goal: string; actions: string[] }[]>;
}

const python = process.env.PYTHON ?? "python3";
const script = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** The last line that a script prints, as JSON. It is kept, as a planner may take a minute. */
function printed<T>(...args: string[]): T {
  const file = `.cache/plans/${hash(args.slice(1))}.json`;
  mkdirSync(".cache/plans", { recursive: true });
  if (!existsSync(file))
    writeFileSync(
      file,
      `${execFileSync(python, args, { encoding: "utf8" }).trim().split("\n").at(-1)}`,
    );
  return JSON.parse(readFileSync(file, "utf8"));
}

/** Games share a folder if they share a goal and a room. Two folders of each kind are for development. */
function alfworldGames(): Record<Split | "demonstrations", string[]> {
  const root = ".cache/json_2.1.1/valid_unseen";
  mkdirSync(".cache", { recursive: true });
  if (!existsSync(root))
    execFileSync("tar", ["-xf", dataPath("alfworld/valid_unseen.tar.gz"), "-C", ".cache"]);
  const folders = readdirSync(root).sort();
  const gamesIn = (folder: string): string[] =>
    readdirSync(join(root, folder))
      .sort()
      .map((trial) => join(root, folder, trial, "game.tw-pddl"));
  const kinds = [...new Set(folders.map((folder) => folder.split("-")[0]))].map((kind) =>
    folders.filter((folder) => folder.startsWith(`${kind}-`)),
  );
  const dev = kinds.flatMap((own) => [own[1], own.at(-2)] as string[]);
  const demonstrations = kinds.map((own) => gamesIn(own[1] as string)[0] as string);
  const shuffled = (files: string[]): string[] =>
    files.toSorted((a, b) => (hash(a) < hash(b) ? -1 : 1));
  return {
    demonstrations,
    dev: shuffled(dev.flatMap(gamesIn).filter((file) => !demonstrations.includes(file))),
    test: shuffled(folders.filter((folder) => !dev.includes(folder)).flatMap(gamesIn)),
  };
}

function express(name: string, parameters: string): World {
  const args = (fold: string, seed: number): string[] => [
    script("express_bridge.py"),
    ...[name, parameters, fold, `${seed}`],
  ];
  const plan = (): { goal: string; actions: string[] } => printed(...args("train", 1), "plan");
  return {
    games: (split) =>
      Array.from({ length: 100 }, (_, at) => ({
        id: `${name} ${at}`,
        open: async () => ({
          ...bridge(python, args(split, (split === "dev" ? 10_000 : 20_000) + at)),
          goal: plan().goal,
        }),
      })),
    demonstrations: async () => [plan()],
  };
}

/** It had no part in development. */
function treasure(level: number): World {
  const args = (seed: number): string[] => [script("treasure_bridge.py"), `${level}`, `${seed}`];
  const plan = (seed: number): { goal: string; actions: string[] } =>
    printed(...args(seed), "plan");
  return {
    games: () =>
      Array.from({ length: 100 }, (_, at) => ({
        id: `treasure ${at}`,
        open: async () => ({ goal: plan(100 + at).goal, ...bridge(python, args(100 + at)) }),
      })),
    demonstrations: async () => [1, 2, 3].map(plan),
  };
}

export const WORLDS: Record<string, World> = {
  alfworld: {
    games: (split) =>
      alfworldGames()[split].map((file) => ({
        id: file.split("/").slice(-3, -1).join("/"),
        open: () => alfworld(file, { python }),
      })),
    demonstrations: () =>
      Promise.all(
        alfworldGames().demonstrations.map(async (file) => ({
          goal: (await alfworld(file)).goal,
          actions: printed<string[]>(script("alfworld_plan.py"), file),
        })),
      ),
  },
  treasure: treasure(15),
  coin: express("coin", "numLocations=8,includeDoors=1,numDistractorItems=3"),
  tidying: express("twc", "numLocations=2,numItemsToPutAway=1,includeDoors=0"),
  cooking: express(
    "cookingworld",
    "numLocations=1,numIngredients=1,numDistractorItems=3,includeDoors=0",
  ),
};
