import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Tools } from "../../agents/tools.js";
import { batchIdOf, batch as runBatch } from "../../batch/batch.js";
import { openLedger } from "../../batch/ledger.js";
import { tasksIn } from "../../batch/tasks.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { Result } from "../../core/result.js";
import { DEFAULT_SCOPE } from "../../core/scope.js";
import { plural, toJson } from "../../core/text.js";
import { missingProgram } from "../../critics/command.js";
import { validatorFor } from "../../critics/schema.js";
import { contentOf, readMemoryFile } from "../../memory/file.js";
import { finishedRun } from "../../store/finished-run.js";
import type { Store } from "../../store/store.js";
import { streamRows } from "../../system/rows.js";
import { scriptsDigest } from "../../system/scripts.js";
import { reportBatch } from "../batch-report.js";
import type { BatchSettings } from "../batch-settings.js";
import { identityOf, portable, queueUrlOf, taskOptionsOf } from "../batch-settings.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { COMMAND_FLAGS, type Flags } from "../flags.js";
import { readInputs } from "../inputs.js";
import { interruptible } from "../interrupt.js";
import { chooseModel } from "../invocation.js";
import { print } from "../print.js";
import { criticOf, usingTools } from "../roles.js";
import { withStore } from "../stores.js";

/** The tasks are read more than once, so a pipe is first copied to a file. */
async function asFile<T>(path: string, work: (file: string) => Promise<T>): Promise<T> {
  if (path !== "-" && !(await stat(path).catch(() => undefined))?.isFIFO()) return work(path);
  const folder = await mkdtemp(join(tmpdir(), "reflexion-"));
  try {
    const file = join(folder, "input");
    await pipeline(path === "-" ? process.stdin : createReadStream(path), createWriteStream(file));
    return await work(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function countRows(file: string): Promise<number> {
  let count = 0;
  for await (const _ of streamRows(file)) count++;
  if (count > 0) return count;
  throw usageError(`${file} has no tasks. Give one a line, such as {"id": "a", "task": "…"}.`);
}

/** Hands the tasks to workers, and waits for their results. */
async function enqueue(
  url: string,
  path: string,
  batchId: string,
  settings: BatchSettings,
  total: number,
  store: Store,
): Promise<number> {
  const { openQueue } = await import("../../batch/queue.js");
  const { cancel, dispatch } = await import("../../batch/dispatch.js");
  const { flags } = settings;
  const queue = await openQueue<never, never>(url);
  if (flags.cancel) {
    const count = await cancel(queue, path, batchId).finally(queue.close);
    const none =
      count === 0 ? " If some wait, give the file and the settings that queued them." : "";
    print(`Cancelled ${plural(count, "task")} of ${batchId}. Those under way will finish.${none}`);
    return EXIT.passed;
  }
  const sent = portable(settings);
  const differences = (queued: BatchSettings): string[] => {
    const partsOf = (each: BatchSettings): Record<string, unknown> =>
      Object.assign({}, ...identityOf(each));
    const [before, now] = [partsOf(queued), partsOf(sent)];
    return Object.keys({ ...before, ...now }).filter(
      (name) => hash([before[name]]) !== hash([now[name]]),
    );
  };
  const checkVersion = scriptsDigest(flags.check?.join("\n") ?? "");
  const leaseSeconds = flags.lease ?? COMMAND_FLAGS.lease.default;
  const { scope = DEFAULT_SCOPE } = flags;
  const ledgerId =
    flags.budgetTokens || flags.budgetUsd
      ? await openLedger(store, { batchId, scope }, tasksIn(path, batchId))
      : undefined;
  const reviewed = new Map<string, Result<unknown>>();
  for (const { runId, review } of await store.runs.list({ batchId, scope })) {
    const run = review && finishedRun(await store.runs.get(runId));
    if (run) reviewed.set(runId, run.result);
  }
  const order = {
    path,
    batchId,
    settings: sent,
    ledgerId,
    checkVersion,
    reviewed,
    differences,
    leaseSeconds,
  };
  if (!flags.quiet)
    process.stderr.write(
      `Queueing ${batchId} for \`reflexion worker\`. Ctrl-C ends the waiting, and not the work.\n`,
    );
  return interruptible((signal) =>
    reportBatch(dispatch(queue, { ...order, signal }), { batchId, total }, flags),
  ).finally(queue.close);
}

export async function batch(input: CommandInput): Promise<number> {
  const { args, flags } = input;
  const [path = ""] = args;
  const url = flags.queue || flags.cancel ? queueUrlOf(flags) : undefined;
  if (url && (flags.budgetSeconds || flags.events || flags.mcpConfig)) {
    throw usageError(
      "With --queue, the workers run the tasks: leave out --budget-seconds and --events, and give --mcp-config to them.",
    );
  }
  const inputs = await readInputs(input);
  const { notices = [] } = inputs.schema ? await validatorFor(inputs.schema) : {};
  for (const notice of notices) process.stderr.write(`! ${notice}\n`);
  // With another memory it is another batch, or a batch after `learn` would only repeat its results.
  const memory =
    flags.lessons === false
      ? undefined
      : await readMemoryFile({ file: flags.memory, scope: flags.scope });
  const learned = memory ? contentOf(memory) : [];
  const idOf = (used: Flags): string => {
    return batchIdOf(path, flags.runId, [
      ...identityOf({ flags: used, inputs }),
      flags.mcpConfig,
      ...learned,
    ]);
  };
  const runHere = async (file: string, total: number, store: Store): Promise<number> => {
    for (const line of flags.check ?? []) {
      const problem = await missingProgram(line);
      if (problem) throw new ReflexionError("unjudged", problem);
    }
    const used = { ...flags, model: await chooseModel(store, flags) };
    const work = (signal: AbortSignal, tools?: Tools): Promise<number> => {
      const results = runBatch<unknown>(file, {
        ...taskOptionsOf({ flags: used, inputs }, tools),
        store,
        signal,
        runId: idOf(used),
        concurrency: flags.concurrency,
        criticFor: (row) => criticOf(flags, inputs.rubric, row),
        onEvent: flags.events ? (event) => print(toJson(event)) : undefined,
      });
      return reportBatch(results, { batchId: idOf(used), total }, flags);
    };
    return usingTools(flags, (tools) => interruptible((signal) => work(signal, tools)));
  };

  return asFile(path, async (file) => {
    const total = await countRows(file);
    const work = (store: Store): Promise<number> =>
      url
        ? enqueue(url, file, idOf(flags), { flags, inputs }, total, store)
        : runHere(file, total, store);
    return withStore(flags, work, true);
  });
}
