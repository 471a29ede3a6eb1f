import { existsSync } from "node:fs";
import { usageError } from "../core/errors.js";
import { readText } from "../system/files.js";

let stdinTaken = false;

/** Reads a file that a flag names; `-` is standard input, which only one input can be. */
export async function readInput(path: string): Promise<string> {
  if (path === "-") {
    if (stdinTaken)
      throw usageError("Only one input can come from standard input. Use @file for the other.");
    stdinTaken = true;
  }
  return readText(path);
}

/** Literal text, `@file`, or `-`. Text that starts with @ is written with two. */
export async function readArgument(value: string, what: string): Promise<string> {
  let text = value.replace(/^@@/, "@");
  if (value === "-") text = await readInput(value);
  else if (/^@[^@]/.test(value)) {
    if (!existsSync(value.slice(1))) {
      throw usageError(
        `The ${what} names the file ${value.slice(1)}, which does not exist. Check the path; for text that starts with @, write @@.`,
      );
    }
    text = await readInput(value.slice(1));
  }
  if (!text.trim())
    throw usageError(`The ${what} is empty. Give text, @file, or - for standard input.`);
  return text.replace(/^\s*\n/, "").trimEnd();
}
