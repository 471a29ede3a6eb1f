import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Result } from "../../src/index.js";
import { cacheFolder } from "../../src/system/cache-folder.js";
import type { Item } from "../memory/task-set.js";
import { timed } from "../support.js";
import type { Workload } from "./workloads.js";

export const MODEL = "HuggingFaceTB/SmolLM3-3B";
export const WINDOW = 4096;

export interface Measured {
  seconds: number;
  right: number;
  retried?: number;
  peakBytes?: number;
}

const jsonLines = (rows: object[]): string => rows.map((row) => JSON.stringify(row)).join("\n");

/** It is sent a task and an output, with a NUL between them, and says only whether that is right. */
async function serveCheck(items: Item[]): Promise<Server> {
  const server = createServer(async (request, response) => {
    const [json = "", output = ""] = (await text(request)).split("\0");
    const given = JSON.parse(json);
    const isRight = items
      .find(({ task }) => task === (given.task ?? given))
      ?.isRight(output.trim());
    response.writeHead(isRight ? 200 : 422).end(isRight ? "" : "That answer is wrong.");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** A cache folder that has the user's models and, unless it `goesOn`, nothing that they have read. */
function cacheFor(name: string, goesOn: boolean): string {
  const cache = resolve(".cache/local", name);
  if (!goesOn) rmSync(cache, { recursive: true, force: true });
  if (mkdirSync(join(cache, "reflexion"), { recursive: true }))
    symlinkSync(cacheFolder("models"), join(cache, "reflexion/models"));
  return cache;
}

/** Does the tasks through the command of the build in `root`, from a new folder. */
export async function measureCommand(
  root: string,
  { command, instructions, examples, labels, flags }: Workload,
  items: Item[],
  cache: { name: string; goesOn: boolean },
): Promise<Measured> {
  const cwd = mkdtempSync(join(tmpdir(), "reflexion-"));
  const files = {
    "tasks.jsonl": jsonLines(items.map(({ id, task }) => ({ id, task }))),
    "schema.json": JSON.stringify({ type: "string", enum: labels }),
    "reflexion.memory.jsonl": jsonLines([
      { kind: "settings", examples: 6 },
      ...examples.map(({ task, answer }) => ({ kind: "example", task, output: answer })),
    ]),
    "peak.cjs": `process.on("exit", () => require("fs").appendFileSync("peaks", process.resourceUsage().maxRSS + " "));`,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const server = await serveCheck(items);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const check = `{ cat "$REFLEXION_TASK"; printf '\\0'; cat; } | curl -s --noproxy '*' --fail-with-body --data-binary @- ${url}`;
  const common = [
    ...["--model", `local:${MODEL}`, "--context-window", `${WINDOW}`],
    ...["--temperature", "0", "--seed", "1", "--quiet"],
    ...["--instructions", instructions, "--check", check],
    ...(labels ? ["--schema", "schema.json"] : []),
    ...flags,
  ];
  const env = { ...process.env, XDG_CACHE_HOME: cacheFor(cache.name, cache.goesOn) };
  const main = ["--require", "./peak.cjs", resolve(root, "dist/cli/main.js"), command];
  const results: Result[] = [];
  const ms = await timed(async () => {
    for (const args of command === "run"
      ? items.map(({ task }) => [task, "--json"])
      : [["tasks.jsonl"]]) {
      const child = spawn(process.execPath, [...main, ...args, ...common], {
        cwd,
        env,
        stdio: ["ignore", "pipe", "inherit"],
      });
      const [output] = await Promise.all([text(child.stdout), once(child, "exit")]);
      results.push(
        ...output
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      );
    }
  });
  server.close();
  const peaks = readFileSync(join(cwd, "peaks"), "utf8").split(" ").map(Number);
  writeFileSync(join(env.XDG_CACHE_HOME, "results.jsonl"), jsonLines(results));
  rmSync(cwd, { recursive: true });
  const broken = results.find(({ status }) => status === "unjudged");
  if (broken) throw new Error(broken.message);
  return {
    seconds: ms / 1000,
    right: results.filter(({ status }) => status === "passed").length,
    retried: results.filter(({ trials }) => trials.length > 1).length,
    peakBytes: 1024 * Math.max(...peaks),
  };
}
