// Times a feature on a build, in a folder and a process of its own. Needs Linux and GNU time.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { transformSync } from "esbuild";
import { footprintOf } from "../../../src/sandbox/footprint.js";
import { hasLocalEmbedder } from "../../../src/search/embedder.js";
import { embed } from "../../../src/search/minilm.js";
import { FEATURES, type Feature } from "./list.js";
import { serveScript } from "./model.js";

export interface Cost {
  seconds: number;
  megabytes: number;
}

export type Entry = "command" | "library";
type Meter = (name: string, count: number, entry: Entry) => Promise<Cost>;

// Downloaded now, so that no measurement waits for it.
if (hasLocalEmbedder()) await embed(["word"], { signal: new AbortController().signal });
const scratch = mkdtempSync(join(tmpdir(), "reflexion-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));
// Node reads extra certificates at every start, and a fresh machine has none.
const env = { ...process.env, REFLEXION_BASE_URL: await serveScript(), NODE_EXTRA_CA_CERTS: "" };

export function featureNamed(name: string): Feature {
  const feature = FEATURES[name];
  if (!feature) throw new Error(`No feature is named ${name}. They are ${Object.keys(FEATURES)}.`);
  return feature;
}

/** Memory is the peak of the largest process or, if that is more, of all of them together. */
async function measure(cwd: string, args: string[], visit?: Feature["visit"]): Promise<Cost> {
  const log = join(scratch, "time.txt");
  const command = ["-o", log, "-f", "%e %M", process.execPath, ...args];
  const child = spawn("time", command, { cwd, env, detached: true, stdio: "pipe" });
  const pid = child.pid as number;
  let together = 0;
  const watcher = setInterval(async () => {
    together = Math.max(together, (await footprintOf(pid)).memoryMb);
  }, 50);
  const [errors, ended] = [text(child.stderr), once(child, "close")];
  if (visit) {
    await visit(`${await once(child.stdout, "data")}`);
    process.kill(-pid, "SIGINT");
  }
  child.stdin.end();
  child.stdout.resume();
  const [status] = await ended;
  clearInterval(watcher);
  if (status !== 0 && !visit)
    throw new Error(`${args.join(" ")} failed in ${cwd}:\n${await errors}`);
  const figures = readFileSync(log, "utf8").trim().split("\n").at(-1) ?? "";
  const [seconds = 0, kilobytes = 0] = figures.split(" ").map(Number);
  return { seconds, megabytes: Math.max(together, kilobytes / 1024) };
}

/** `build` is a built checkout, which also makes the stores that it is measured on. */
export function meterFor(build: string): Meter {
  const root = mkdtempSync(join(scratch, "build-"));
  mkdirSync(join(root, "node_modules"));
  symlinkSync(resolve(build), join(root, "node_modules/reflexion-ts"));
  const [main, library] = [resolve(build, "dist/cli/main.js"), join(root, "library.mjs")];
  const source = readFileSync(new URL("library.ts", import.meta.url), "utf8");
  writeFileSync(library, transformSync(source, { loader: "ts" }).code);

  return async (name, count, entry) => {
    const { prepare, command, visit } = featureNamed(name);
    const folder = mkdtempSync(join(root, `${name}-`));
    await prepare(
      {
        folder,
        root,
        command: (...args) => measure(folder, [main, ...args]),
        library: (...args) => measure(folder, [library, ...args]),
      },
      count,
    );
    const args = entry === "command" ? [main, ...command(count)] : [library, name, `${count}`];
    const cost = await measure(folder, args, visit);
    console.error(`${name}, ${entry}, ${count}: ${cost.seconds} s`);
    rmSync(folder, { recursive: true });
    return cost;
  };
}
