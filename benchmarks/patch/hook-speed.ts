// What the hook costs when there is nothing to judge, on a copy of this repository with 50 lessons.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { median, printTable, timed } from "../support.js";
import { repositoryWith, shell } from "./projects.js";

const ROUNDS = 15;
const main = resolve("dist/cli/main.js");
const hook = [resolve("dist/cli/reflexion-bundle.cjs"), "hook", "claude"];
const cwd = repositoryWith({ empty: "" });
// Extra certificates slow the start of every Node process, which would flatter the ratio.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
const node = (args: string[], input = ""): string =>
  execFileSync(process.execPath, args, { cwd, env, input, encoding: "utf8" });
const event = (name: string): string =>
  JSON.stringify({
    hook_event_name: name,
    session_id: "a",
    cwd,
    prompt: "Fix date bug in module7, then add a row to table7",
  });

shell(cwd, `git fetch -q '${resolve(".")}' && git checkout -qf FETCH_HEAD`);
node([main, "init", "claude"]);
const lessons = Array.from({ length: 50 }, (_, n) => ({
  text: `module${n} reads table${n} once, at start: bump its cache key when you add rows.`,
}));
writeFileSync(`${cwd}/.git/lessons.jsonl`, lessons.map((each) => JSON.stringify(each)).join("\n"));
node([main, "lessons", "import", ".git/lessons.jsonl"]);
const atPrompt = (): string => node(hook, event("UserPromptSubmit"));
if (!atPrompt().includes("module7 reads")) throw new Error("The hook recalled no lesson.");

await setTimeout(2100); // Files that have just changed are read again.
const calls = {
  "node -e 0": () => node(["-e", "0"]),
  "At a prompt": atPrompt,
  "At the end of a turn that changed nothing": () => node(hook, event("Stop")),
};
const times = Object.values(calls).map((): number[] => []);
for (let round = 0; round < ROUNDS; round++)
  for (const [index, call] of Object.values(calls).entries()) times[index]?.push(await timed(call));
const medians = times.map(median);
printTable([
  ["", "Milliseconds", "Times `node -e 0`"],
  ...Object.keys(calls).map((name, index) => {
    const time = medians[index] as number;
    return [name, Math.round(time), (time / (medians[0] as number)).toFixed(1)];
  }),
]);
rmSync(cwd, { recursive: true });
