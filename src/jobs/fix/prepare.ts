import { posix } from "node:path";
import { PRESETS } from "../../coding-agents/presets.js";
import { howToPrice } from "../../core/budget.js";
import { defineCritic, wrapperIdentity } from "../../core/critic-traits.js";
import { usageError } from "../../core/errors.js";
import { allOf } from "../../critics/combinators.js";
import { limitCritics } from "../../gate/limits.js";
import { rulesOf } from "../../gate/options.js";
import { userPrice } from "../../models/options.js";
import { wordsIn } from "../../repo/command-words.js";
import { findRepository } from "../../repo/repository.js";
import { type Patch, Workspace } from "../../repo/workspace.js";
import type { Prepared, Resources } from "../../run/job.js";
import { type Editor, patchActor } from "./actor.js";
import { agentEditor } from "./agent-editor.js";
import { baselineOf } from "./baseline.js";
import { beforeAndAfter } from "./before-and-after.js";
import { checksCritic, holdoutCritic, reviewCritic } from "./critics.js";
import { modelEditor } from "./model-editor.js";
import type { FixOptions } from "./options.js";

export { report } from "../../gate/report.js";

function editorFor(options: FixOptions, folder: string): Editor {
  const { agent, preset, instructions, budget, holdout = "", check = [] } = options;
  if (agent && preset) throw usageError("Give --agent or --preset, not both.");
  const launch = preset ? PRESETS[preset].launch : agent && (() => ({ command: agent }));
  if (!launch) {
    const heldOut = wordsIn(holdout)
      .filter((word) => ![check].flat().some((each) => wordsIn(each).includes(word)))
      .map((word) => posix.join(folder, word).replace(/\/$/, ""));
    return modelEditor(instructions, (path) =>
      heldOut.some((each) => path === each || path.startsWith(`${each}/`)),
    );
  }
  const price = userPrice(preset ?? "*", options);
  if (budget?.usd !== undefined && preset && !PRESETS[preset].reportsDollars && !price)
    throw usageError(
      `${preset} reports tokens but no dollars, so a budget in dollars needs their price. ${howToPrice(preset)}`,
    );
  const timeoutSeconds = options.agentTimeoutSeconds as number;
  const checks = [check].flat();
  return agentEditor({ launch, checks, instructions, timeoutSeconds, price, budget });
}

export async function prepare(
  _goal: string,
  options: FixOptions,
  { onEnd }: Resources,
): Promise<Prepared<FixOptions>> {
  const { check = [], holdout, maxDiffLines, preserveApi, rubric, critic, ...rest } = options;
  const { mustPass, newTests, allow, setup, preset, agentTimeoutSeconds: _, ...others } = rest;
  const { agent, protect = [], dryRun = false, cwd, ...shared } = others;
  const [checks, globs] = [[check].flat(), [protect].flat()];
  if (checks.length === 0 && !rubric && !critic)
    throw usageError('Nothing would judge the patch. Give a check, such as --check "npm test".');
  if (!agent && !preset && !shared.model && !shared.parent)
    throw usageError("Nothing would write the patch. Pass a `model`, an `agent` or a `preset`.");
  const repository = await findRepository(cwd ?? process.cwd());
  const editor = editorFor(options, repository.folder);

  const rules = rulesOf(options);
  const workspace = new Workspace(repository, { checks, holdout, setup });
  onEnd(() => workspace.dispose());
  const critics = [
    checksCritic(workspace, rules),
    limitCritics(
      workspace.trees,
      options,
      async (context) => (await baselineOf(workspace, context)).tree,
    ),
    rubric ? reviewCritic(workspace, rules, rubric) : [],
    critic ?? [],
    holdout ? holdoutCritic(workspace, holdout) : [],
  ].flat();
  // Stored runs hold the hash of this list, so its empty place stays, and a run without the
  // later options keeps its form.
  const later = [mustPass, newTests, allow, setup, preset];
  const identity = [
    ...["fix", repository.root, checks, holdout, agent, globs],
    ...[undefined, maxDiffLines, preserveApi, rubric],
    ...(later.some(Boolean) ? later : []),
  ];
  return {
    options: {
      ...shared,
      actor: patchActor(workspace, editor, rules, globs),
      critic: defineCritic(allOf(...critics), { identity: wrapperIdentity(identity, critic) }),
    },
    ...beforeAndAfter(workspace, rules, Boolean(rubric || critic), dryRun),
    stopAfter({ verdict: { details } }) {
      // Another trial after a failed holdout would fit the patch to the holdout.
      if (details?.holdout)
        return { stop: "gave-up", message: "The patch passed the checks but failed the holdout." };
      const message =
        "What failed also passes without a patch, so no patch can be shown to mend it. Make the test fail every time, or add --allow flaky.";
      return details?.flaky && !rules.allowed.includes("flaky")
        ? { stop: "gave-up", message }
        : undefined;
    },
    repositoryScope: repository.scope,
    trackedAs: agent || preset ? undefined : "patches",
  };
}

/** Refuses a folder that is no repository before a store is made in it. */
export function completeFlags(): Promise<object> {
  return findRepository(process.cwd()).then(() => ({}));
}

export function needsModel({ agent, preset, rubric, criticModel }: FixOptions): boolean {
  return !(agent || preset) || Boolean(rubric && !criticModel);
}

export const format = ({ diff }: Patch): string => diff;
