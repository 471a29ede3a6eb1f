import { usageError } from "../../core/errors.js";
import { omit } from "../../core/options.js";
import { review as runReview } from "../../review/review.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { readArgument } from "../inputs.js";
import { report } from "../memory-actions.js";
import { requireRun, withStore } from "../stores.js";

async function reviewMany(input: CommandInput): Promise<number> {
  const { list, from, accept, reject, correct } = input.flags;
  if (accept || reject || correct) throw usageError("Name the run that the decision is about.");
  if (list && from) throw usageError("Give --list or --from, not both.");
  const many = await import("./review-many.js");
  const action = list ? many.list : from ? many.from : many.overview;
  return withStore(input.flags, (store) => action(input, store));
}

export async function review(input: CommandInput): Promise<number> {
  const {
    args: [runId],
    flags,
  } = input;
  if (runId === undefined) return reviewMany(input);
  if (flags.list || flags.from)
    throw usageError("--list and --from are for many runs. Leave out the id.");
  const { accept, trial, call } = flags;
  if ([accept, flags.reject, flags.correct].filter(Boolean).length !== 1)
    throw usageError("Give one of --accept, --reject WHY and --correct TEXT.");
  const reject = flags.reject && (await readArgument(flags.reject, "reason"));
  const correct = flags.correct && (await readArgument(flags.correct, "correction"));
  const { done, run } = await withStore(flags, async (store) => ({
    run: await requireRun(store, runId, flags),
    done: await runReview(runId, { store, accept, reject, correct, trial, call }),
  }));
  const { invocationOf, resume } = await import("./resume.js");
  // The run has its own program, whatever the config's default is.
  const own = { ...input, flags: omit(flags, "program", "limit", "batch") };
  if (done.wasWaiting && (await invocationOf(run))) return resume(own);
  if (done.wasWaiting && !done.result) {
    const next = runId.includes("/")
      ? "It goes on when its batch is run again."
      : "A program started this run, so it goes on when that program runs it again with the same runId.";
    report(flags, done, `Your decision is kept. ${next}`);
    return EXIT.waiting;
  }
  const { example, lesson, demoted } = done;
  const lines = [
    example
      ? `Kept as example ${example.id}. Like tasks are shown it under --examples N or --max-error, and \`reflexion learn\` uses it.`
      : reject
        ? "Rejected. That output will not be an example for this task."
        : "Your decision is kept. The task makes no example, as it is too long or holds a secret.",
    lesson && `Your reason is now lesson ${lesson.id}.`,
    ...demoted.map(({ id }) => `Lesson ${id}, which this run taught, is no longer shown.`),
  ];
  return report(flags, done, lines.filter(Boolean).join("\n"));
}
