import type { AnyJob, JobCode } from "../../run/job.js";
import { onlyCritiques } from "../../run/roles.js";
import { solveJob } from "../../run/solve-job.js";
import type { Store } from "../../store/store.js";
import type { Action } from "../config.js";
import { EXIT } from "../exit.js";
import { optionsFrom } from "../flag.js";
import type { Flags } from "../flags.js";
import { readInputs, readTask } from "../inputs.js";
import { chooseModel } from "../invocation.js";
import { perform } from "../perform.js";
import { withStore } from "../stores.js";

/** Not for a draft that is only to be judged, by code or by a model named for that. */
function needsModel(job: AnyJob, code: JobCode, flags: Flags): boolean {
  if (code.needsModel) return code.needsModel(flags as never);
  const byCode =
    code.judgesWithoutModel?.(flags as never) ??
    (flags.check?.length || flags.schema || flags.human || flags.approval);
  const isJudged = flags.criticModel !== undefined || (byCode && !flags.rubric);
  return !(isJudged && onlyCritiques(optionsFrom(job.options, flags, flags)));
}

/** The command of any job. It starts a run or, if its id is known, resumes it. */
export function jobAction(job: AnyJob): Action {
  return async (input) => {
    const [argument = job.defaultTask ?? ""] = input.args;
    const code = await job.load();
    const flags: Flags = {
      ...input.flags,
      ...(await code.completeFlags?.(input.flags as never, argument)),
    };
    const inputs = {
      ...(await readInputs(input)),
      task: await readTask(argument, job === solveJob),
    };
    const work = async (store: Store): Promise<number> => {
      if (flags.docs) {
        const { indexShowingProgress } = await import("./documents.js");
        if (!(await indexShowingProgress(store, flags.docs, flags))) return EXIT.interrupted;
      }
      const model = needsModel(job, code, flags) ? await chooseModel(store, flags) : flags.model;
      return perform(job, inputs, { ...flags, model }, store);
    };
    return withStore(flags, work, !code.changesNothing || flags.store !== undefined);
  };
}
