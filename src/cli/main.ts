#!/usr/bin/env node
import { createRequire } from "node:module";
import { flushOutput, watchOutput } from "./delivery.js";
import { EXIT } from "./exit.js";

watchOutput();
const [command, ...words] = process.argv.slice(2);
// A hook runs at each of an agent's prompts, so it has a bundle that starts quickly.
if (command === "hook" && !words.some((word) => word === "--help" || word === "-h")) {
  const { hook }: typeof import("./commands/hook.js") = createRequire(import.meta.url)(
    "../../dist/cli/commands/hook.cjs",
  );
  process.exitCode = await hook(words);
} else await (await import("./program.js")).runProgram();

if (!(await flushOutput())) process.exitCode = EXIT.error;
// Whatever a stopped role left running must not keep the command alive once its output is out.
setTimeout(() => process.exit(), 1000).unref();
