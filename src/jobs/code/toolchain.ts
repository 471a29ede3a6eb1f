import { ReflexionError } from "../../core/errors.js";
import { bubblewrapProblem } from "../../sandbox/bubblewrap.js";
import type { Isolation, SandboxChoice } from "../../sandbox/isolation.js";
import { toolOutput } from "../../system/tool-output.js";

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

/** As `toolOutput`, but each question is asked once. */
export function askTool(tool: string, ...args: string[]): Promise<string | undefined> {
  const key = [process.env.PATH, tool, ...args].join("\n");
  const answer = answers.get(key) ?? toolOutput(tool, args);
  answers.set(key, answer);
  return answer;
}
