import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { AGENTS, isAgentName, notAnAgent } from "../../coding-agents/agents.js";
import { proposeChecks } from "../../coding-agents/propose-check.js";
import { addHooks, removeHooks, SettingsFile } from "../../coding-agents/settings-file.js";
import { usageError } from "../../core/errors.js";
import { checkFields } from "../../core/rules.js";
import { shellWord } from "../../core/text.js";
import { PATCH_OPTIONS } from "../../gate/options.js";
import { findRepository, type Repository } from "../../repo/repository.js";
import { CONFIG_FILE, type CommandInput } from "../config.js";
import { optionsFrom } from "../flag.js";
import { report } from "../memory-actions.js";

const MAIN = fileURLToPath(new URL("../main.js", import.meta.url));
const HOOK = fileURLToPath(new URL("../reflexion-bundle.cjs", import.meta.url));
const IN_PROJECT = "node_modules/reflexion-ts/dist/cli/reflexion-bundle.cjs";

/** The command that starts the hook. If the project has us as a package, it works in every clone. */
function program({ root, folder }: Repository): { command: string; isPortable: boolean } {
  const path = [join(folder, IN_PROJECT), IN_PROJECT].find(
    (each) => existsSync(join(root, each)) && realpathSync(join(root, each)) === HOOK,
  );
  return path
    ? { command: `node "$(git rev-parse --show-toplevel)"/${shellWord(path)}`, isPortable: true }
    : { command: `node ${shellWord(HOOK)}`, isPortable: false };
}

export async function init({ args: [name = ""], flags, typed }: CommandInput): Promise<number> {
  if (!isAgentName(name)) throw usageError(notAnAgent(name));
  const agent = AGENTS[name];
  const { settingsFile } = agent;
  const settings = await SettingsFile.open(settingsFile);
  if (flags.remove) {
    removeHooks(settings, name);
    const changed = await settings.save();
    const words = changed
      ? `Removed the hooks from ${settingsFile}. ${CONFIG_FILE} and the lessons are kept.`
      : `${settingsFile} has no hooks of Reflexion.`;
    return report(flags, { agent: name, settingsFile, changed }, words);
  }

  const { command, isPortable } = program(await findRepository(process.cwd()));
  checkFields(optionsFrom(PATCH_OPTIONS, flags), PATCH_OPTIONS, "");
  const checks = flags.check?.length ? flags.check : await proposeChecks();
  if (checks.length === 0)
    throw usageError(
      `No tests were found in this folder. Say how they are run: reflexion init ${name} --check "make check"`,
    );
  const config = await SettingsFile.open(CONFIG_FILE);
  const { json: _, ...chosen } = typed;
  for (const [key, value] of Object.entries({ ...chosen, check: checks })) config.set([key], value);
  addHooks(settings, name, command);
  const changed = [await config.save(), await settings.save()].includes(true);

  const origin = flags.check?.length ? "" : " (from the project's files; --check sets another)";
  const lines = [
    changed ? `Installed the hooks for ${agent.title}.` : `${agent.title} has the hooks already.`,
    ...checks.map((check) => `  Check   ${check}${origin}`),
    `  Files   ${settingsFile}, ${CONFIG_FILE}`,
    "",
    `Still to do: ${agent.approval}`,
    !isPortable &&
      "The hooks name Reflexion by its path on this machine. To share them, install it in the project and run this again.",
    `To let the agent word its own lessons (optional): ${agent.addMcp(`node ${shellWord(MAIN)} mcp`)}`,
  ];
  const words = lines.filter((line) => line !== false).join("\n");
  return report(flags, { agent: name, settingsFile, changed, checks }, words);
}
