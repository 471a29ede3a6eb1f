import { readFileSync } from "node:fs";
import { treeOf } from "../system/shell.js";
import { toolOutput } from "../system/tool-output.js";

interface Footprint {
  processes: number;
  memoryMb: number;
}

/** What a process and its descendants hold. Off Linux, the process alone; on Windows, unknown. */
export async function footprintOf(pid: number): Promise<Footprint> {
  if (process.platform !== "linux") {
    const kilobytes = await toolOutput("ps", ["-o", "rss=", "-p", `${pid}`]);
    return { processes: 1, memoryMb: Number(kilobytes ?? 0) / 1024 };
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
