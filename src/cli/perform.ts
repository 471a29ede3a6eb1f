import type { Tools } from "../agents/tools.js";
import { messageOf } from "../core/errors.js";
import { omit } from "../core/options.js";
import { isResumable, type Result } from "../core/result.js";
import { openRequest } from "../core/review.js";
import { asText, shellWord, toJson } from "../core/text.js";
import { NODE_HOST } from "../host.js";
import { reviewCommand } from "../present/words.js";
import type { AnyJob } from "../run/job.js";
import { streamJob } from "../run/run-stream.js";
import { shownStore } from "../store/location.js";
import type { Store } from "../store/store.js";
import { checkWritable, writeWhole } from "../system/out-file.js";
import { withoutSecrets } from "../system/secrets.js";
import { printable } from "../system/terminal.js";
import { changingCommands } from "./command-flags.js";
import { EXIT, exitStatus } from "./exit.js";
import { optionsFrom } from "./flag.js";
import type { Flags } from "./flags.js";
import { interruptible } from "./interrupt.js";
import type { Invocation } from "./invocation.js";
import { paletteFor, print, printError, printJson } from "./print.js";
import { ProgressView } from "./progress.js";
import { agentOf, criticOf, usingTools } from "./roles.js";
import { summarise, summariseVerdict } from "./summary.js";

/** Runs a job, reports it as the flags ask, and gives the exit status. */
export async function perform(
  job: AnyJob,
  inputs: Invocation["inputs"],
  flags: Flags,
  store: Store,
): Promise<number> {
  if (flags.out) checkWritable(flags.out);
  const { json, events, quiet } = flags;
  const kept = changingCommands(
    omit(
      flags,
      "json",
      "events",
      "quiet",
      "store",
      "runId",
      "accept",
      "reject",
      "correct",
      "trial",
      "call",
    ),
    withoutSecrets,
  );
  const metadata: Invocation = { command: job.name, cwd: process.cwd(), flags: kept, inputs };
  const code = await job.load();
  const format = (code.format ?? asText) as typeof asText;
  const view = quiet || events ? undefined : new ProgressView(!flags.human, format);
  let elapsedMs = 0;

  const follow = async (signal: AbortSignal, tools?: Tools): Promise<Result<unknown>> => {
    const options = {
      ...optionsFrom(job.options, flags, inputs),
      ...(job.takes?.includes("critic") && { critic: criticOf(flags, inputs.rubric) }),
      ...(tools && ("tools" in job.options ? { tools } : { actor: agentOf(flags, inputs, tools) })),
      store,
      metadata,
      signal,
    };
    const run = streamJob(job, inputs.task, options, NODE_HOST);
    for await (const event of run) {
      if (events) print(toJson(event));
      view?.show(event);
      elapsedMs = event.elapsedMs;
    }
    return run.result;
  };
  const result = await usingTools(flags, (tools) =>
    interruptible((signal) => follow(signal, tools)),
  ).finally(() => view?.close());

  // Even under --quiet, say that a run can be resumed, and give the job's report.
  if (view || isResumable(result.stopReason) || (code.report && !json && !events)) {
    const lines = [
      ...(code.isOnlyVerdict ? summariseVerdict : summarise)(
        result,
        elapsedMs,
        paletteFor(process.stderr),
      ),
      ...(code.report?.(result) ?? []).map(printable),
      ...(await resumeHint(result, flags, store)),
    ];
    process.stderr.write(
      `${view ? "\n" : ""}${lines.join("\n")}\n${view && process.stdout.isTTY ? "\n" : ""}`,
    );
  }
  if (json && !events) printJson(result);
  else if (!events && result.bestTrial && !code.changesNothing) print(format(result.output));

  if (flags.out && result.status === "passed") {
    try {
      await writeWhole(flags.out, format(result.output));
    } catch (error) {
      printError(
        `${flags.out} could not be written: ${messageOf(error)}. Try \`reflexion resume ${shellWord(result.runId)} --out FILE\`.`,
      );
      return EXIT.error;
    }
  }
  return exitStatus(result);
}

async function resumeHint(
  { runId, stopReason }: Result<unknown>,
  flags: Flags,
  store: Store,
): Promise<string[]> {
  if (!isResumable(stopReason)) return [];
  const where = [
    flags.store ? ` --store ${shellWord(shownStore(flags.store))}` : "",
    flags.scope ? ` --scope ${shellWord(flags.scope)}` : "",
  ].join("");
  const request = openRequest((await store.runs.get(runId))?.events ?? []);
  if (request) return [`To answer: ${reviewCommand(runId, request, where)}`];
  const how = stopReason === "budget" ? "To go on, add a larger budget to" : "To go on";
  return [`${how}: reflexion resume ${shellWord(runId)}${where}`];
}
