import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { alfworld } from "../../agents/alfworld.js";
import { play } from "../../agents/play/play.js";
import { messageOf, usageError } from "../../core/errors.js";
import type { SolveOptions } from "../../run/options.js";
import { solve } from "../../solve.js";
import type { DatasetOptions } from "../options.js";
import type { BenchTask, Dataset } from "./dataset.js";

const GAME = /\.tw-pddl$/;
export const GAMES_PATH = /\.(tw-pddl|tar\.gz|tgz|tar)$/;

async function filesUnder(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  return (await readdir(path, { recursive: true })).map((name) => join(path, name)).sort();
}

/** `path` is a game, an archive of games, or a folder with either. */
export async function alfworldDataset(
  path: string,
  { python, maxSteps }: DatasetOptions,
): Promise<Dataset> {
  let files = await filesUnder(path);
  const archive = files.some((file) => GAME.test(file))
    ? undefined
    : files.find((file) => GAMES_PATH.test(file));
  const scratch = archive && (await mkdtemp(join(tmpdir(), "reflexion-")));
  const close = async (): Promise<void> => {
    if (scratch) await rm(scratch, { recursive: true, force: true });
  };
  try {
    if (archive && scratch) {
      await promisify(execFile)("tar", ["-xf", archive, "-C", scratch]).catch((error: unknown) => {
        throw usageError(
          `${archive} could not be unpacked: ${messageOf(error).trim()}. Unpack it, and name its folder.`,
        );
      });
      files = await filesUnder(scratch);
    }
    const tasks: BenchTask[] = [];
    for (const file of files.filter((each) => GAME.test(each))) {
      const game = await alfworld(file, { python });
      const [trial, kind] = [dirname(file), dirname(dirname(file))].map((folder) =>
        basename(folder),
      );
      tasks.push({
        id: basename(file) === "game.tw-pddl" ? `${kind}/${trial}` : basename(file),
        content: game.goal,
        run: (shared) =>
          solve(game.goal, {
            ...shared,
            // What a game has to teach is its procedure.
            lessons: shared.lessons && { examples: 1 },
            ...play(game, { maxSteps, instructions: shared.instructions }),
          } as SolveOptions<string, unknown>).finally(game.close),
      });
    }
    if (tasks.length === 0)
      throw usageError(`${path} holds no ALFWorld game. For any other dataset, name its file.`);
    return { format: "ALFWorld", tasks, visible: "the game itself", solvedBy: "the same", close };
  } catch (error) {
    await close();
    throw error;
  }
}
