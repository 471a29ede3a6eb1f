import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { EventOf, RunEvent } from "reflexion-ts";
import type { BatchResult } from "reflexion-ts/batch";
import { type Postgres, query } from "../../test/support/postgres.js";
import { seeded } from "../support.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const WORKERS = 4;
const FAULTS = ["429", "500", "cut", "hang"] as const;
/** Of each kind. */
const FAULT_SHARE = 0.02;

export interface Chaos {
  results: BatchResult[];
  /** What was done to it. */
  inflicted: Record<string, number>;
  /** Calls in the journal. */
  journaled: number;
  /** Runs whose journal has exactly one ending with a pass. */
  passedOnce: number;
  /** Requests that came after the one whose reply the journal holds. */
  resent: number;
  /** Replies that were written whole, but lost with their worker. */
  lost: number;
}

/** Each task takes an attempt, a reflection and a second attempt. Every reply carries its request's number. */
export async function runChaos(
  postgres: Postgres,
  tasks: number,
  kills: number,
  seed: number,
): Promise<Chaos> {
  const [random, lottery] = [seeded(seed), seeded(seed + 1)];
  const inflicted: Record<string, number> = {};
  const inflict = (what: string): void => {
    inflicted[what] = (inflicted[what] ?? 0) + 1;
  };
  const lastRequest = new Map<string, number>();
  let [requests, answered] = [0, 0];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    if (!body) return;
    const { messages } = JSON.parse(body);
    const number = ++requests;
    lastRequest.set(JSON.stringify(messages), number);
    const fault = FAULTS[Math.floor(random() / FAULT_SHARE)];
    if (fault) inflict(fault);
    if (fault === "hang") return;
    if (fault === "429" || fault === "500")
      return response.writeHead(Number(fault), { "retry-after-ms": "50" }).end("{}");
    const content = `${body.includes("Reflections:") ? "good" : "bad"} #${number}`;
    const event = (choice: object): string => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(event({ delta: { content } }));
    await sleep(40);
    if (fault === "cut") return response.destroy();
    answered++;
    response.end(event({ delta: {}, finish_reason: "stop" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = await postgres.database();
  const cwd = mkdtempSync(join(tmpdir(), "reflexion-"));
  writeFileSync(
    join(cwd, "tasks.jsonl"),
    Array.from(
      { length: tasks },
      (_, id) => `${JSON.stringify({ id, task: `Task ${id}` })}\n`,
    ).join(""),
  );
  const shared = ["--store", url, "--check", "grep -q good", "--no-lessons", "--quiet"];
  const model = [
    "--model",
    "compat:m",
    "--base-url",
    `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    "--timeout",
    "2",
  ];
  const start = (...args: string[]): ChildProcess =>
    spawn(process.execPath, [MAIN, ...args, ...shared], {
      cwd,
      stdio: ["ignore", "pipe", "inherit"],
    });
  const workers = Array.from({ length: WORKERS }, () => start("worker", ...model));
  const batch = start("batch", "tasks.jsonl", "--queue", "--lease", "4");
  try {
    const output = text(batch.stdout as NodeJS.ReadableStream);
    for (let step = 1; step <= kills; step++) {
      while (answered < (3 * tasks * step) / (kills + 2) && batch.exitCode === null)
        await sleep(20);
      const victim = Math.floor(lottery() * WORKERS);
      workers[victim]?.kill("SIGKILL");
      workers[victim] = start("worker", ...model);
      inflict("kill -9");
      if (step === Math.ceil(kills / 2))
        await postgres.restart().then(() => inflict("Postgres restart"));
    }
    const results = (await output)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

    const events = (await query<{ event: string }>(url, "SELECT event FROM reflexion.events")).map(
      ({ event }): RunEvent => JSON.parse(event),
    );
    const calls = events.filter(
      (event): event is EventOf<"model-call"> => event.type === "model-call",
    );
    const passes = new Map<string, number>();
    for (const event of events)
      if (event.type === "run-end" && event.result.status === "passed")
        passes.set(event.runId, (passes.get(event.runId) ?? 0) + 1);
    return {
      results,
      inflicted,
      journaled: calls.length,
      passedOnce: [...passes.values()].filter((count) => count === 1).length,
      resent: calls.filter(
        ({ request, reply }) =>
          lastRequest.get(JSON.stringify(request.messages)) !== Number(reply.text.split("#")[1]),
      ).length,
      lost: answered - calls.length,
    };
  } finally {
    for (const child of [batch, ...workers]) child.kill("SIGKILL");
    server.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }
}
