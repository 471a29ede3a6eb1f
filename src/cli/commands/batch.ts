import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Tools } from "../../agents/tools.js";
import { batchIdOf, runBatch, runIdsIn } from "../../batch/batch.js";
import { openLedger } from "../../batch/ledger.js";
import { usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { Result } from "../../core/result.js";
import { DEFAULT_SCOPE } from "../../core/scope.js";
import { plural, toJson } from "../../core/text.js";
import { NODE_HOST } from "../../host.js";
import { contentOf, readMemoryFile } from "../../memory/file.js";
import { checkOptions } from "../../run/check-call.js";
import { finishedRun } from "../../store/finished-run.js";
import type { Store } from "../../store/store.js";
import { scriptsDigest } from "../../system/scripts.js";
import { BATCH_OPTIONS } from "../../tasks/options.js";
import { type ReadOptions, rowsIn } from "../../tasks/read.js";
import { type Batch, reportBatch } from "../batch-report.js";
import type { BatchSettings } from "../batch-settings.js";
import {
  batchOptionsOf,
  identityOf,
  portable,
  queueUrlOf,
  readSettings,
  requireChecks,
} from "../batch-settings.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { COMMAND_FLAGS, type Flags } from "../flags.js";
import { interruptible } from "../interrupt.js";
import { chooseModel } from "../invocation.js";
import { print } from "../print.js";
import { ResultsFile } from "../results-file.js";
import { usingTools } from "../roles.js";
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

/** Also refuses a column that is named and not there, and names those that have no use. */
async function countRows(file: string, options: ReadOptions): Promise<number> {
  let count = 0;
  for await (const _ of rowsIn(file, { ...options, onNotice: NODE_HOST.warn })) count++;
  if (count > 0) return count;
  throw usageError(`${file} has no tasks. Give one a line, such as {"id": "a", "task": "…"}.`);
}

/** Hands the tasks to workers, and waits for their results. */
async function enqueue(
  url: string,
  path: string,
  batch: Batch,
  settings: BatchSettings,
  store: Store,
): Promise<number> {
  const { openQueue } = await import("../../batch/queue.js");
  const { cancel, dispatch } = await import("../../batch/dispatch.js");
  const [{ flags }, { batchId }] = [settings, batch];
  const rows = (): ReturnType<typeof rowsIn> => rowsIn(path, batchOptionsOf(settings));
  const queue = await openQueue<never, never>(url);
  if (flags.cancel) {
    const count = await cancel(queue, runIdsIn(rows(), batchId)).finally(queue.close);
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
      ? await openLedger(store, { batchId, scope }, runIdsIn(rows(), batchId))
      : undefined;
  const reviewed = new Map<string, Result<unknown>>();
  for (const { runId, review } of await store.runs.list({ batchId, scope })) {
    const run = review && finishedRun(await store.runs.get(runId));
    if (run) reviewed.set(runId, run.result);
  }
  const order = {
    rows,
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
    reportBatch(dispatch(queue, { ...order, signal }), batch, flags),
  ).finally(queue.close);
}

export async function batch(input: CommandInput): Promise<number> {
  const { args, flags, typed } = input;
  const [path = ""] = args;
  const url = flags.queue || flags.cancel ? queueUrlOf(flags) : undefined;
  if (url && (flags.budgetSeconds || flags.events || flags.mcpConfig || flags.runChecks)) {
    throw usageError(
      "With --queue, the workers run the tasks: leave out --budget-seconds, --events and --run-checks, and give --mcp-config to them.",
    );
  }
  // `out` in the config is where `run` writes, so only the flag counts here.
  const results = typed.out ? new ResultsFile(typed.out, path) : undefined;
  const { inputs } = await readSettings(input);
  const options = batchOptionsOf({ flags, inputs });
  checkOptions(options, BATCH_OPTIONS);
  // With another memory it is another batch, or a batch after `learn` would only repeat its results.
  const { memory: file, scope, program } = flags;
  const memory =
    flags.lessons === false ? undefined : await readMemoryFile({ file, scope, program });
  const batchOf = (used: Flags, total: number): Batch => {
    const identity = [
      ...identityOf({ flags: used, inputs }),
      flags.mcpConfig,
      ...(memory ? contentOf(memory) : []),
    ];
    return {
      batchId: batchIdOf(path, flags.runId, identity),
      total,
      compare: options.compare,
      file: results,
    };
  };
  const runHere = async (source: string, total: number, store: Store): Promise<number> => {
    await requireChecks(flags);
    const used = { ...flags, model: await chooseModel(store, flags) };
    const named = batchOf(used, total);
    const work = (signal: AbortSignal, tools?: Tools): Promise<number> => {
      const outcomes = runBatch(source, {
        ...batchOptionsOf({ flags: used, inputs }, tools),
        store,
        signal,
        runId: named.batchId,
        onEvent: flags.events ? (event) => print(toJson(event)) : undefined,
      });
      return reportBatch(outcomes, named, flags);
    };
    return usingTools(flags, (tools) => interruptible((signal) => work(signal, tools)));
  };

  return asFile(path, async (source) => {
    const total = await countRows(source, options);
    const work = (store: Store): Promise<number> =>
      url
        ? enqueue(url, source, batchOf(flags, total), { flags, inputs }, store)
        : runHere(source, total, store);
    return withStore(flags, work, true);
  });
}
