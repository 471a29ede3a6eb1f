import { createInterface } from "node:readline";
import { defineCritic, wrapperIdentity } from "../core/critic-traits.js";
import type { Context, Critic, Submission } from "../core/roles.js";
import { asText } from "../core/text.js";
import { type Judgement, unjudged } from "../core/verdict.js";
import { callsIn, describeCalls } from "../prompts/trajectory.js";
import { printable } from "../system/terminal.js";

/** A person judges: through `review`, or else at the terminal. They are asked after other critics. */
export function human<Task = unknown, Output = unknown>(
  review?: Critic<Task, Output>,
): Critic<Task, Output> {
  const identity = wrapperIdentity("human", review);
  return defineCritic(review ?? askAtTerminal, { basis: "human", identity });
}

let turn: Promise<unknown> = Promise.resolve();
/** Lines that arrived together with an earlier answer. */
const typedAhead: string[] = [];

/** Runs that share the terminal ask one after another. */
function askAtTerminal(
  { output, trace }: Submission<unknown, unknown>,
  { trial, signal }: Context,
): Promise<Judgement> {
  const asked = turn.then(async (): Promise<Judgement> => {
    signal.throwIfAborted();
    const calls = callsIn(trace);
    const done = calls ? `Calls:\n${describeCalls(calls)}\n\nOutput:\n` : "";
    process.stderr.write(
      `\nTrial ${trial} for your review:\n\n${printable(done + asText(output))}\n\n`,
    );
    for (;;) {
      process.stderr.write("Accept it? Type y, or n, or what should change: ");
      const answer = (await nextLine(signal))?.trim();
      if (answer === undefined) return unjudged("Input ended before the person answered.");
      if (/^y(es)?$/i.test(answer)) return true;
      if (/^no?$/i.test(answer)) return { passed: false, feedback: "The reviewer rejected it." };
      if (answer) return { passed: false, feedback: answer };
    }
  });
  turn = asked.catch(() => {});
  return asked;
}

async function nextLine(signal: AbortSignal): Promise<string | undefined> {
  if (typedAhead.length === 0 && !process.stdin.readableEnded) {
    const lines = createInterface({ input: process.stdin, terminal: false, signal });
    await new Promise((resolve) => {
      lines.on("close", resolve).on("line", (line) => {
        typedAhead.push(line);
        resolve(undefined);
      });
    });
    lines.close();
  }
  return typedAhead.shift();
}
