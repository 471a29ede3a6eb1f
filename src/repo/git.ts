import { execFile } from "node:child_process";
import { ReflexionError } from "../core/errors.js";

interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

/** Without the variables by which a git hook would point every command at the user's repository. */
export function withoutGitVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const local =
    /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|EXTERNAL_DIFF)$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !local.test(name)));
}

export function gitBytes(
  args: readonly string[],
  { cwd, env, input }: GitOptions,
): Promise<Buffer> {
  // With optional locks, even a read-only command may rewrite the user's index.
  const options = {
    cwd,
    env: { ...withoutGitVariables(process.env), GIT_OPTIONAL_LOCKS: "0", ...env },
    encoding: "buffer" as const,
    maxBuffer: 2 ** 30,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("git", args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const why =
        error.code === "ENOENT" ? "git is not installed" : `${stderr}`.trim() || error.message;
      reject(new ReflexionError("role", `git failed: ${why}`));
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  return `${await gitBytes(args, options)}`.replace(/\n$/, "");
}

/** The entries of output that `-z` has separated. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** Input for a command that is given `-z`. */
export function nulSeparated(entries: readonly string[]): string {
  return entries.map((entry) => `${entry}\0`).join("");
}
