import { ReflexionError } from "../../core/errors.js";
import type { Context } from "../../core/roles.js";
import { describeFailures, requireRan } from "../../repo/checks.js";
import type { Baseline, Workspace } from "../../repo/workspace.js";

/** The user's state at the start of a `fix` run, and the checks on it. */
export async function baselineOf(workspace: Workspace, role: Context): Promise<Baseline> {
  const baseline = await role.oncePerRun("baseline", async (context) => {
    const tree = await workspace.snapshot();
    const { failedSetup } = workspace.commands.setup ? await workspace.at(tree, context) : {};
    if (failedSetup)
      throw new ReflexionError(
        "unjudged",
        `The set-up fails before any change. ${describeFailures([failedSetup])}`,
      );
    return { tree, checks: (await workspace.check(tree, context)).map(requireRan) };
  });
  // A resumed run has to read the content of filtered files again.
  await workspace.requireSnapshot();
  return baseline;
}
