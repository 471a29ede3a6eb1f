import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { FIXED, NODE_PROJECT, put, repository, SUM } from "../support/repository.js";
import { chatServer, promptOf } from "../support/server.js";

const CHECK = ["--check", "npm test"];
const MEND = put("sum.js", FIXED);

test("an agent that fixes on its second trial, using the reflection", async () => {
  const server = await chatServer({ reflector: ["Give reduce a start value."] });
  const { fix, agent, read, git, promptOf, scratchTrees, reflexion } = repository();
  const { code, json, stderr } = await fix(
    CHECK,
    server.flags,
    agent(put("sum.js", `${SUM}// Fixed!\n`), `if (prompt.includes("start value")) ${MEND}`),
  );
  expect([code, json()]).toMatchObject([
    0,
    {
      basis: "check",
      output: { files: ["sum.js"] },
      trials: [{ verdict: { score: 5 } }, {}],
      report: { applied: true },
    },
  ]);
  expect([read("sum.js"), git("status", "--porcelain"), scratchTrees()]).toEqual([
    FIXED,
    " M sum.js\n",
    [],
  ]);
  expect(promptOf(1)).toContain("Reduce of empty array");
  expect(stderr).toMatch(
    /Before +`npm test` exited 1 \(1 passed, 1 failed\)\n +After +`npm test` exited 0/,
  );
  expect((await reflexion(["lessons", "list", "--json"])).json()).toMatchObject([
    { scope: expect.stringMatching(/^repo:/) },
  ]);
});

test("after an agent makes things worse, the next trial starts from the best state, which is kept", async () => {
  const { fix, agent, git, read } = repository();
  const { json } = await fix(
    CHECK,
    agent(
      put("progress.txt", "1"),
      put("sum.js", "syntax error"),
      'put("saw.txt", fs.readFileSync("progress.txt") + fs.readFileSync("sum.js"))',
    ),
  );
  expect(json().trials.map(({ verdict }) => verdict.score)).toEqual([5, 0, 5]);
  expect(json().trials[2].output.diff).toContain(`+1${SUM}`);
  git("apply", json().report.patchFile);
  expect(read("progress.txt")).toBe("1");
});

test("the built-in actor finds the file, and hears of edits that do not apply or point outside", async () => {
  const edit = (path, search) =>
    `${path}\n<<<<<<< SEARCH\n${search}=======\n${FIXED}>>>>>>> REPLACE`;
  const server = await chatServer({
    actor: [edit("../escape.js", ""), edit("sum.js", "absent\n"), edit("**sum.js**", SUM)],
  });
  const others = Object.fromEntries(
    Array.from({ length: 20 }, (_, n) => [`other${n}.js`, `// weather ${n}`]),
  );
  const { fix, read } = repository({
    ...NODE_PROJECT,
    ...others,
    "sum.js": SUM.replace("\n", "\r\n"),
    "hidden.js": "// SECRET sum empty list",
  });
  const { code } = await fix(
    CHECK,
    server.flags,
    "--strategy",
    "last-attempt",
    "--holdout",
    "node hidden.js",
    "--no-lessons",
  );
  const prompts = server.requests.map(promptOf);
  expect([code, read("sum.js")]).toEqual([0, FIXED.replace("\n", "\r\n")]);
  expect(prompts).toEqual(
    [/list\.reduce/, /outside the tree/, /not in sum.js/].map((words) =>
      expect.stringMatching(words),
    ),
  );
  expect(prompts.join()).not.toMatch(/SECRET|weather/);
});

describe("it is said at once", () => {
  test("that the checks already pass, or cannot run", async () => {
    const { fix, agent, outside } = repository();
    expect((await fix("--check", "true", agent(MEND))).json()).toMatchObject({
      status: "passed",
      trials: [],
      output: { diff: "", files: [] },
    });
    expect((await fix("--check", "true", "--holdout", "false", agent(MEND))).code).toBe(1);
    for (const check of ["no-such-runner", "npm run absent"]) {
      expect(await fix("--check", check, agent(MEND))).toMatchObject({
        code: 3,
        stderr: expect.stringContaining("could not be run"),
      });
    }
    expect(existsSync(join(outside, "prompt0"))).toBe(false);
  });

  test("that this is no repository", async () => {
    const { reflexion, path } = project();
    mkdirSync(path("sub"));
    expect(await reflexion(["fix", "goal", CHECK], { cwd: path("sub") })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("git init"),
    });
  });
});
