import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { TurnSettings } from "../coding-agents/turn.js";
import { usageError } from "../core/errors.js";
import { checkFields } from "../core/rules.js";
import { PATCH_OPTIONS, type PatchOptions } from "../gate/options.js";
import { LESSON_OPTIONS, type LessonOptions } from "../memory/options.js";
import { defaultStore, isPostgres, storeFile } from "../store/location.js";
import { CONFIG_FILE, toCommandInput } from "./config.js";
import { flagsIn, optionsFrom } from "./flag.js";
import { flagsNamed } from "./flags.js";

const DEFAULT_TRIALS = 3;

/** The nearest folder with a config, or the repository's root. An agent may have moved down from it. */
function projectFolder(folder: string): string {
  const isIt = [CONFIG_FILE, ".git"].some((name) => existsSync(join(folder, name)));
  return isIt || dirname(folder) === folder ? folder : projectFolder(dirname(folder));
}

/** From the variables and the config that are in force in `folder`. It changes the working directory. */
export async function hookSettings(folder: string): Promise<TurnSettings> {
  const cwd = projectFolder(resolve(folder));
  process.chdir(cwd);
  const accepted = [
    ...flagsIn(PATCH_OPTIONS, LESSON_OPTIONS),
    ...flagsNamed("lessons", "maxTrials", "timeout", "store"),
  ];
  const { flags } = await toCommandInput([], accepted, {});
  if (!flags.check?.length)
    throw usageError(`${CONFIG_FILE} names no check. Run \`reflexion init\` with --check.`);
  const { store = defaultStore(), memory } = flags;
  const file = memory && memory !== "none" ? resolve(memory) : undefined;
  const rules = optionsFrom<PatchOptions>(PATCH_OPTIONS, flags);
  checkFields(rules, PATCH_OPTIONS, "");
  return {
    ...rules,
    cwd,
    scope: flags.scope,
    store: isPostgres(store) ? store : resolve(storeFile(store)),
    lessons: flags.lessons !== false && {
      ...optionsFrom<LessonOptions>(LESSON_OPTIONS, flags),
      file,
    },
    maxTrials: flags.maxTrials ?? DEFAULT_TRIALS,
    timeoutSeconds: flags.timeout,
  };
}
