import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { treeOf } from "../system/shell.js";

interface Footprint {
  processes: number;
  memoryMb: number;
}

/** What a process and its descendants hold. Off Linux, the process alone; on Windows, unknown. */
export async function footprintOf(pid: number): Promise<Footprint> {
  if (process.platform !== "linux") {
    const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", `${pid}`]).catch(
      () => ({ stdout: "" }),
    );
    return { processes: 1, memoryMb: Number(stdout) / 1024 };
  }
  const pids = treeOf(pid);
  let kilobytes = 0;
  for (const each of pids) {
    try {
      const status = readFileSync(`/proc/${each}/status`, "utf8");
      for (const [, size] of status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm))
        kilobytes += Number(size);
    } catch {
      // It has just ended.
    }
  }
  return { processes: pids.length, memoryMb: kilobytes / 1024 };
}
