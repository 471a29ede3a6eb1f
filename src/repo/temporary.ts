import { spawn } from "node:child_process";
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isAlive, thisProcess } from "../system/owner.js";

const PREFIX = "reflexion-fix-";

/** A folder that names this process as its owner, so that a later run can remove it after a crash. */
export function makeTemporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), PREFIX)));
  writeFileSync(join(folder, "owner"), thisProcess());
  return folder;
}

export function removeTemporaryFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Another user's, or in use: a later run tries again.
  }
}

/** For a folder so large that nobody should wait for it. Another process does it, and outlives this one. */
export function removeInBackground(folder: string): void {
  const script = "fs.rmSync(process.argv[1], { recursive: true, force: true })";
  spawn(process.execPath, ["-e", script, folder], {
    detached: true,
    stdio: "ignore",
    cwd: tmpdir(),
  })
    .on("error", () => removeTemporaryFolder(folder))
    .unref();
}

/** Removes the folders of runs that were killed. */
export function sweepTemporaryFolders(): void {
  for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(PREFIX))) {
    try {
      const owner = readFileSync(join(tmpdir(), name, "owner"), "utf8");
      if (owner && !isAlive(owner)) removeTemporaryFolder(join(tmpdir(), name));
    } catch {
      // It is being made, or is another user's.
    }
  }
}
