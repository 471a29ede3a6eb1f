// `npm start`: the command below, with any flags that you add after `--`.
import { spawnSync } from "node:child_process";

const args = ["run", "@examples/sql/task.md", "--check", "tsx examples/sql/check.ts"];
args.push("--max-trials", "5", ...process.argv.slice(2));

console.error(
  `$ reflexion ${args.map((arg) => (arg.includes(" ") ? `'${arg}'` : arg)).join(" ")}\n`,
);
// Ctrl-C is for the command, which reports before it ends.
process.on("SIGINT", () => {});
const { status } = spawnSync(process.execPath, ["dist/cli/main.js", ...args], { stdio: "inherit" });
process.exitCode = status ?? 1;
