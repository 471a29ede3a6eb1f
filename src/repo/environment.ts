import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { toolOutput } from "../system/tool-output.js";
import { withoutGitVariables } from "./git.js";
import { relocated } from "./mirror.js";
import type { Repository } from "./repository.js";

/** Holds the module that Python loads as it starts. */
const PYTHON_FOLDER = fileURLToPath(new URL("runners/injected", import.meta.url));

/** Where checks and agents run: in the user's tree, or in the scratch tree. */
export interface Place {
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The user's command as it has to be written here. */
  adapt(command: string): string;
}

/** The user's environment, with every path into their tree pointed at `root`. */
export async function placeAt(root: string, repository: Repository): Promise<Place> {
  const { root: theirs, folder } = repository;
  const moved = (text: string): string => relocated(text, theirs, root);
  const has = (name: string): boolean =>
    [folder, ""].some((each) => existsSync(join(theirs, each, name)));
  const inherited = Object.entries(withoutGitVariables(process.env));
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(inherited.map(([name, value = ""]) => [name, moved(value)])),
    // Bytecode is trusted by the second of its source's last change, and two patches may share one.
    PYTHONDONTWRITEBYTECODE: "1",
  };
  env.PYTHONPATH = [PYTHON_FOLDER, env.PYTHONPATH || []].flat().join(delimiter);
  // The variable, which a run adds to, takes the place of the setting in go's own file.
  if (has("go.mod")) env.GOFLAGS ??= await toolOutput("go", ["env", "GOFLAGS"], theirs);
  if (root !== theirs) {
    Object.assign(env, { REFLEXION_USER_ROOT: theirs, REFLEXION_SCRATCH_ROOT: root });
    // Poetry finds its environment by the project's path, and would make an empty one here.
    if (!env.VIRTUAL_ENV && (has("poetry.lock") || has("poetry.toml"))) {
      const found = await toolOutput("poetry", ["env", "info", "--path"], join(theirs, folder));
      env.VIRTUAL_ENV = found && moved(found);
    }
    // uv would install the scratch tree into an environment that the user goes on using.
    if (env.UV_PROJECT_ENVIRONMENT?.startsWith("/") && !env.UV_PROJECT_ENVIRONMENT.startsWith(root))
      env.UV_NO_SYNC = "1";
  }
  const keepModule = (command: string): string =>
    command.replace(/(?<=^|[\s;&(])PYTHONPATH=/g, `$&"$REFLEXION_PYTHON_FOLDER"${delimiter}`);
  return {
    root,
    cwd: join(root, folder),
    env: { ...env, REFLEXION_PYTHON_FOLDER: PYTHON_FOLDER },
    adapt: (command) => keepModule(moved(command)),
  };
}
