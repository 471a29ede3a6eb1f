import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { COMMAND_FLAGS } from "../../src/cli/flags.js";
import { folderWith, ROOT, start } from "../support/cli.js";
import { chatServer } from "../support/server.js";

/** A copy of the source, with the example job of docs/design.md. */
function sourceWithExample() {
  const cwd = folderWith();
  for (const name of ["src", "package.json", "tsconfig.json", "tsconfig.build.json"])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
  const page = readFileSync(join(ROOT, "docs/design.md"), "utf8");
  for (const [, path, code] of page.matchAll(/^```ts (\S+)\n([\s\S]*?)^```/gm)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    appendFileSync(join(cwd, path), code);
  }
  const node = (...args) => start(process.execPath, args, { cwd });
  return {
    node,
    edit(path, from, to) {
      const text = readFileSync(join(cwd, path), "utf8");
      expect(text).toContain(from);
      writeFileSync(join(cwd, path), text.replace(from, to));
    },
    compile: () => node("node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"),
    checkLayers: () => node(join(ROOT, "scripts/check-layers.mjs"), "src"),
  };
}

test("a folder and a line in the registry make a command that runs, resumes and has help", async () => {
  const { node, compile, checkLayers } = sourceWithExample();
  expect(await compile()).toMatchObject({ code: 0, stdout: "" });
  expect(await checkLayers()).toMatchObject({ code: 0, stderr: "" });
  const reflexion = (...args) => node("dist/cli/main.js", ...args.flat());
  expect((await reflexion("shorten", "--help")).stdout).toMatch(
    /--max-words <N> +the greatest length \(default: 50\)/,
  );

  const { flags } = await chatServer({ actor: ["one two three", "one two"], reflector: ["Cut."] });
  const call = ["shorten", "Count", ...flags, "--run-id", "r", "--no-lessons", "--json"];
  const stopped = await reflexion(call, "--max-words", "2", "--budget-tokens", "1");
  expect(stopped.json()).toMatchObject({ status: "failed", stopReason: "budget" });
  expect((await reflexion(call, "--max-words", "3")).stderr).toContain("differs in: maxWords");
  const resumed = await reflexion("resume", "r", "--budget-tokens", "9999", "--json");
  expect(resumed.json()).toMatchObject({ status: "passed", output: "one two" });
});

test("an option that nothing reads does not compile, nor a row without its member", async () => {
  const { edit, compile } = sourceWithExample();
  const row = (name) => `${name}: { rule: COUNT, flag: "--${name} N" },`;
  edit("src/jobs/shorten/options.ts", "maxWords?: number;", "maxWords?: number; ofjob?: number;");
  edit("src/jobs/shorten/options.ts", "...RUN_OPTIONS,", `${row("ofjob")} ...RUN_OPTIONS,`);
  edit("src/run/options.ts", "  seed?: number;", "seed?: number; ofloop?: number;");
  edit("src/run/options.ts", "  ...MODEL_OPTIONS,", `${row("ofloop")} ...MODEL_OPTIONS,`);
  edit("src/run/options.ts", "  metadata: {", `${row("stray")} metadata: {`);
  const { stdout } = await compile();
  const errors = stdout.split(/\n(?=src)/);
  expect(errors).toContainEqual(expect.stringMatching(/^src.jobs.shorten.prepare.*ofjob/s));
  expect(errors).toContainEqual(expect.stringMatching(/^src.run.settings.*ofloop/s));
  expect(errors).toContainEqual(expect.stringMatching(/^src.run.run-job.*stray/s));
});

test("the command reads each flag that is its own", () => {
  const folder = join(ROOT, "src/cli");
  const source = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".ts") && !/^(flags|commands)\.ts$/.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");
  const isRead = (name) =>
    new RegExp(
      `flags\\.${name}\\b|[{,] ${name}\\b[^{}]*\\}(: Flags| = flags)|(flags|typed): \\{[^{}]*\\b${name}\\b`,
    ).test(source);
  expect([...Object.keys(COMMAND_FLAGS), "unread"].filter((name) => !isRead(name))).toEqual([
    "unread",
  ]);
});

test("an import against the layers, or of Node into the loop, fails the lint", async () => {
  const { edit, checkLayers } = sourceWithExample();
  edit(
    "src/jobs/shorten/prepare.ts",
    "import ",
    'import type { FixOptions } from "../fix/job.js";\nimport ',
  );
  edit("src/core/loop.ts", "import ", 'import "../store/open.js";\nimport ');
  const { code, stderr } = await checkLayers();
  expect(code).toBe(1);
  expect(stderr).toContain(
    "shorten/prepare.ts imports jobs/fix/job.ts, which is not in an earlier layer",
  );
  expect(stderr).toContain("core/loop.ts imports store/open.ts");
  expect(stderr).toContain("store/open.ts must run without Node, and imports node:fs");
});

test("the loop, the model roles and plain critics run with web APIs alone", async () => {
  const contents = `import { runJob } from "./run/run-job.js";
    import { solveJob } from "./run/solve-job.js";
    import { allOf } from "./critics/combinators.js";
    import { equals } from "./critics/basic.js";
    import { rubric } from "./critics/rubric.js";
    const replies = ["41", "Multiply again.", "42", '{"score": 9, "issues": []}'];
    const model = { id: "own:model", generate: async () => ({ text: replies.shift(), finish: "stop" }) };
    const options = { model, seed: 1, critic: allOf(equals("42"), rubric()) };
    globalThis.result = runJob(solveJob, "6 × 7", options, { modelResolver: () => (given) => given });`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: join(ROOT, "src") },
    bundle: true,
    platform: "browser",
    write: false,
  });
  const globals = { AbortController, TextEncoder, crypto, performance };
  runInNewContext(outputFiles[0].text, globals);
  expect(await globals.result).toMatchObject({ status: "passed", output: "42", bestTrial: 2 });
});
