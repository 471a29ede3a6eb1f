import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../../core/errors.js";
import { MEMORY_FILE } from "../../memory/options.js";
import { defaultStore, shownStore } from "../../store/location.js";
import { checkWritable, writeWhole } from "../../system/out-file.js";
import { reportPage } from "../../viewer/report.js";
import { serveViewer } from "../../viewer/server.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import type { Flags } from "../flags.js";
import { interruptible } from "../interrupt.js";
import { print, printError } from "../print.js";
import { noSuchRun, withStore } from "../stores.js";
import { invocationOf } from "./resume.js";

/** One at a time, each in a process of its own, as `resume` moves to the folder where its run began. */
function resumer(flags: Flags): { goOn(runId: string): void; done(): Promise<void> } {
  let last: Promise<void> = Promise.resolve();
  const resume = async (runId: string): Promise<void> => {
    const run = await withStore(flags, (store) => store.runs.get(runId));
    if (!run || !(await invocationOf(run))) return;
    const args = [...process.execArgv, process.argv[1] as string, "resume", "--quiet", "--", runId];
    // A URL may hold a password, which other users could read among the arguments.
    const env = { ...process.env, REFLEXION_STORE: flags.store ?? defaultStore() };
    await once(
      spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "inherit"] }),
      "close",
    );
  };
  return {
    goOn(runId) {
      last = last.then(() => resume(runId)).catch((error: unknown) => printError(messageOf(error)));
    },
    done: () => last,
  };
}

export function view({ flags }: CommandInput): Promise<number> {
  const { store = defaultStore(), port, memory = MEMORY_FILE } = flags;
  return interruptible(async (signal) => {
    const { goOn, done } = resumer(flags);
    const viewer = await serveViewer(store, { port, goOn, memoryFile: memory });
    print(viewer.url);
    process.stderr.write(
      `Showing ${shownStore(store)}. Whoever has this address can read it, and review. Ctrl-C stops.\n`,
    );
    if (!signal.aborted) await once(signal, "abort");
    await viewer.close();
    await done();
    return EXIT.passed;
  });
}

// An `out` in the config is meant for outputs, which a report must not replace.
export async function report({
  args: [id = ""],
  flags,
  typed: { out },
}: CommandInput): Promise<number> {
  if (out) checkWritable(out);
  const page = await withStore(flags, (store) => reportPage(store, id));
  if (!page) throw noSuchRun(id, flags);
  const path = out ?? (process.stdout.isTTY ? `${id.replace(/[^\w.-]/g, "_")}.html` : undefined);
  if (!path) print(page);
  else {
    await writeWhole(path, page);
    process.stderr.write(
      `Wrote ${path}. It holds every prompt and output: read it before you share it.\n`,
    );
  }
  return EXIT.passed;
}
