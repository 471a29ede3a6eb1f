#!/usr/bin/env node
import { createRequire } from "node:module";
import { flushOutput, watchOutput } from "./delivery.js";
import { EXIT } from "./exit.js";

watchOutput();
const [command, ...words] = process.argv.slice(2);
// The hook has a quicker start, and exit statuses of its own.
if (command === "hook" && !words.some((word) => word === "--help" || word === "-h"))
  createRequire(import.meta.url)("../../dist/cli/reflexion-hook.cjs");
else {
  await (await import("./program.js")).runProgram();
  if (!(await flushOutput())) process.exitCode = EXIT.error;
  // Whatever a stopped role left running must not keep the command alive once its output is out.
  setTimeout(() => process.exit(), 1000).unref();
}
