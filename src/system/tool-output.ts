import { execFile } from "node:child_process";

/** What a tool on the PATH prints; undefined if it is missing, fails or takes over 30 s. */
export function toolOutput(
  tool: string,
  args: string[],
  cwd?: string,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(tool, args, { cwd, timeout: 30_000 }, (error, stdout) =>
      resolve(error ? undefined : stdout.trim()),
    );
  });
}
