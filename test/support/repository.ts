import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith, project } from "./cli.js";

export const SUM = "exports.sum = (list) => list.reduce((a, b) => a + b);\n";
export const FIXED = SUM.replace("a + b)", "a + b, 0)");
export const NODE_PROJECT = {
  "package.json": '{\n  "scripts": { "test": "node --test test/sum.test.js" }\n}\n',
  "sum.js": SUM,
  "test/sum.test.js": `const { test } = require("node:test");
const assert = require("node:assert");
const { sum } = require("../sum.js");
test("two", () => assert.equal(sum([1, 2]), 3));
test("empty", () => assert.equal(sum([]), 0));
`,
};

/** A real repository with these files committed, and the command to run in it. */
export function repository(files = NODE_PROJECT, env = {}) {
  const [temporary, outside] = [folderWith(), folderWith()];
  const made = project(files, {
    TMPDIR: temporary,
    REFLEXION_STORE: join(outside, "store.db"),
    ...env,
  });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", ...args], {
      cwd: made.cwd,
      encoding: "utf8",
      stdio: "pipe",
    });
  git("init");
  git("add", ".");
  git("commit", "-m", "Start");

  /** An agent that runs one piece of JavaScript a trial, with `fs`, `put`, `prompt` and `outside` at hand. */
  const agent = (...trials) => {
    const script = `const fs = require("fs"), put = fs.writeFileSync, outside = ${JSON.stringify(outside)};
      const prompt = fs.readFileSync(0, "utf8");
      if (prompt !== process.env.REFLEXION_PROMPT) throw new Error("The prompts differ");
      const trial = fs.readdirSync(outside).filter((name) => name.startsWith("prompt")).length;
      put(outside + "/prompt" + trial, prompt);
      [${trials.map((code) => `() => { ${code} }`)}][Math.min(trial, ${trials.length - 1})]();`;
    return ["--agent", `node "${join(folderWith({ "agent.cjs": script }), "agent.cjs")}"`];
  };

  /** Every byte and mode of the user's files, index, refs and stash. */
  const everything = () =>
    readdirSync(made.cwd, { recursive: true })
      .filter((path) => !/^\.git\/(objects|reflexion)/.test(path))
      .sort()
      .map((path) => {
        const stats = lstatSync(made.path(path));
        return [
          path,
          stats.mode,
          stats.isFile()
            ? readFileSync(made.path(path), "base64")
            : stats.isSymbolicLink() && readlinkSync(made.path(path)),
        ];
      });

  return {
    ...made,
    git,
    agent,
    everything,
    outside,
    promptOf: (trial) => readFileSync(join(outside, `prompt${trial - 1}`), "utf8"),
    scratchTrees: () => readdirSync(temporary).filter((name) => name.startsWith("reflexion-fix")),
    fix: (...flags) => made.reflexion(["fix", "Make sum accept an empty list", "--json", ...flags]),
  };
}

export const put = (path, text) => `put(${JSON.stringify(path)}, ${JSON.stringify(text)});`;
