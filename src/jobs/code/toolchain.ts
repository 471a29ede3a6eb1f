import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ReflexionError } from "../../core/errors.js";
import { bubblewrapProblem } from "../../sandbox/bubblewrap.js";
import type { Isolation, SandboxChoice } from "../../sandbox/isolation.js";

/** The error for code that cannot be judged here. `message` should say how to fix that. */
export function cannotJudge(message: string): ReflexionError {
  return new ReflexionError("unjudged", message);
}

export async function isolationFor(choice: SandboxChoice): Promise<Isolation> {
  if (choice === "none" || choice === "restricted") return choice;
  const problem = await bubblewrapProblem();
  if (problem && choice === "bubblewrap")
    throw cannotJudge(`${problem} Or use --sandbox restricted.`);
  return problem ? "restricted" : "bubblewrap";
}

const answers = new Map<string, Promise<string | undefined>>();

/** What a tool on the PATH prints, asked once; undefined if it is missing or fails. */
export function askTool(tool: string, ...args: string[]): Promise<string | undefined> {
  const key = [process.env.PATH, tool, ...args].join("\n");
  const answer =
    answers.get(key) ??
    promisify(execFile)(tool, args, { timeout: 30_000 }).then(
      ({ stdout }) => stdout.trim(),
      () => undefined,
    );
  answers.set(key, answer);
  return answer;
}
