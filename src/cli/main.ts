#!/usr/bin/env node
import { createRequire } from "node:module";

const [command, ...words] = process.argv.slice(2);
const isHook = command === "hook" && !words.some((word) => word === "--help" || word === "-h");
if (isHook || command === "gate")
  createRequire(import.meta.url)("../../dist/cli/reflexion-bundle.cjs");
else await (await import("./start.js")).start();
