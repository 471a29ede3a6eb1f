import { existsSync } from "node:fs";
import { basename } from "node:path";
import { usageError } from "../core/errors.js";
import type { Document } from "../core/roles.js";
import { readText } from "../system/files.js";
import type { Flags } from "./flags.js";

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

/** The text of what every job's flags may name. */
export interface TaskInputs {
  task: string;
  rubric?: string;
  instructions?: string;
  draft?: string;
  documents: Document[];
}

export async function readTaskInputs(task: string, flags: Flags): Promise<TaskInputs> {
  const inputs: TaskInputs = { task: await readArgument(task, "task"), documents: [] };
  if (flags.rubric) inputs.rubric = await readArgument(flags.rubric, "rubric");
  if (flags.instructions)
    inputs.instructions = await readArgument(flags.instructions, "--instructions text");
  if (flags.draft) inputs.draft = await readInput(flags.draft);
  for (const path of flags.context ?? []) {
    inputs.documents.push({ name: basename(path), text: (await readInput(path)).trimEnd() });
  }
  return inputs;
}
