import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, realpath, rename, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { usageError } from "../core/errors.js";
import { fileProblem } from "./files.js";

/** Refuses a path that cannot be written, before anything is spent. */
export function checkWritable(path: string): void {
  let nearest = resolve(path);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const isTarget = nearest === resolve(path);
  if (statSync(nearest).isDirectory() === isTarget) {
    throw usageError(
      `${path} cannot be written: ${nearest} is a ${isTarget ? "folder" : "file"}. Name another file.`,
    );
  }
  try {
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw usageError(`${path} cannot be written: ${fileProblem(error)}.`);
  }
}

/** Replaces a file whole or not at all, keeping its mode and any link to it. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) return writeFile(path, text); // a device or a pipe
  const target = existing ? await realpath(path) : path;
  await mkdir(dirname(target), { recursive: true });
  const temporary = `${target}.${process.pid}.tmp`;
  await writeFile(temporary, text, { mode: existing?.mode });
  await rename(temporary, target);
}
