import { existsSync } from "node:fs";
import type { Document, FileDocument } from "../core/brief.js";
import { usageError } from "../core/errors.js";
import type { JsonSchema } from "../core/model.js";
import { isChat } from "../prompts/chat.js";
import { readJson, readText } from "../system/files.js";
import { printable } from "../system/terminal.js";
import { readDocument } from "../tasks/read-document.js";
import type { CommandInput } from "./config.js";
import { readSchema } from "./schema-file.js";

let stdinTaken = false;

/** Reads a file that a flag names; `-` is standard input, which only one input can be. */
async function readInput(path: string): Promise<string> {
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

async function readDocuments(paths: string[]): Promise<Inputs["documents"]> {
  const documents: Inputs["documents"] = [];
  for (const path of paths)
    documents.push(
      path === "-"
        ? { name: path, text: (await readInput(path)).trimEnd() }
        : await readDocument(path),
    );
  return documents;
}

/** The text of the task, or the messages of a chat that a .json file holds. */
export async function readTask(argument: string, takesChats: boolean): Promise<unknown> {
  const text = await readArgument(argument, "task");
  if (!takesChats || !/^@[^@].*\.json$/i.test(argument) || !/"role"\s*:/.test(text)) return text;
  const chat = await readJson(argument.slice(1)).catch(() => undefined);
  if (isChat(chat)) return chat;
  process.stderr.write(
    `! ${printable(argument.slice(1))} is read as plain text. A chat is a JSON list of { "role", "content" }, whose roles are system, user, assistant or tool, and whose last is the user's.\n`,
  );
  return text;
}

/** The content of what a command's flags name, by option. It is stored with a run, and travels with a batch. */
export interface Inputs {
  documents: (Document | FileDocument)[];
  rubric?: string;
  instructions?: string;
  schema?: JsonSchema;
  [option: string]: unknown;
}

const READERS = {
  text: readArgument,
  file: readInput,
  documents: readDocuments,
  schema: readSchema,
};

export async function readInputs({ args, flags, accepted }: CommandInput): Promise<Inputs> {
  const given = accepted.flatMap(({ name, option, input }) =>
    input && name in flags ? { option, input, value: Reflect.get(flags, name) } : [],
  );
  if (flags.human && [args, ...given.map(({ value }) => value)].flat().includes("-"))
    throw usageError(
      "--human reads your answers from standard input. Give the other input as a file.",
    );
  const inputs: Inputs = { documents: [] };
  for (const { option, input, value } of given)
    inputs[option] = await READERS[input](value, `--${option} text`);
  return inputs;
}
