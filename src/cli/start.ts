import { flushOutput, watchOutput } from "./delivery.js";
import { EXIT, exitSoon } from "./exit.js";
import { runProgram } from "./program.js";

/** Runs the command that the process was given, to its end. */
export async function start(): Promise<void> {
  watchOutput();
  await runProgram();
  if (!(await flushOutput())) process.exitCode = EXIT.error;
  exitSoon();
}
