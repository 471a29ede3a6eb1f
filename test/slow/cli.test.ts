import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands.js";
import { COMMON_FLAGS } from "../../src/cli/help.js";
import { isRunning, project } from "../support/cli.js";
import { chatServer, deadUrl, HANG, promptOf, score, sendJson, serve } from "../support/server.js";

const scripts = { actor: ["blue", "red"], reflector: ["Try a warmer colour."], critic: [score(9)] };
const CHECK = ["--check", "grep -q red || { echo Too cold; exit 1; }"];

describe("run", () => {
  test("prints the output, tells its story in plain text, and writes --out", async () => {
    const server = await chatServer(scripts);
    const { reflexion, read } = project();
    const { code, stdout, stderr } = await reflexion([
      "run",
      "A colour",
      CHECK,
      server.flags,
      "--out",
      "new/out.txt",
    ]);
    expect({ code, stdout, out: read("new/out.txt") }).toEqual({
      code: 0,
      stdout: "red\n",
      out: "red",
    });
    expect(stderr).toMatch(
      /Trial 1 of 3[\s\S]*Too cold[\s\S]*warmer[\s\S]*Passed on trial 2, judged by a check/,
    );
    expect(stderr).not.toContain("\x1b");
  });

  test("--agree needs no other critic, and tells the votes", async () => {
    const server = await chatServer({ actor: ["Red", "blue", "red.", "red"] });
    const { code, json, stderr } = await project().reflexion([
      "run",
      "A colour",
      server.flags,
      "--agree",
      "2",
      "--max-trials",
      "6",
      "--json",
    ]);
    expect([code, server.requests.length]).toEqual([0, 4]);
    expect(json()).toMatchObject({
      basis: "agreement",
      output: "red",
      votes: [{ count: 3 }, { count: 1 }],
    });
    expect(stderr).toMatch(
      /counted[\s\S]*agreement of its samples[\s\S]*Votes: 3 for "Red", 1 for "blue"/,
    );
  });

  test("--agree-by compares what a command prints, and one that cannot run is no verdict", async () => {
    const run = async (...flags) => {
      const server = await chatServer({ ...scripts, actor: ["red", "tan", "blue"] });
      return project().reflexion(["run", "A colour", server.flags, "--json", ...flags]);
    };
    const by = (line) => run("--agree", "2", "--agree-by", line);
    expect((await by("wc -c")).json()).toMatchObject({ status: "passed", bestTrial: 2 });
    expect((await by("true")).json()).toMatchObject({ status: "failed" });
    expect((await by("no-such-command")).json()).toMatchObject({ status: "unjudged" });
    expect(await run("--agree-by", "wc -c")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Add --agree N"),
    });
  });

  test("that fails exits 1 with the best output, and leaves --out alone", async () => {
    const server = await chatServer({ ...scripts, actor: ["blue"] });
    const { reflexion, read } = project({ "out.txt": "mine" });
    const { code, stdout, stderr } = await reflexion([
      "run",
      "A colour",
      CHECK,
      server.flags,
      "--out",
      "out.txt",
      "--quiet",
    ]);
    expect({ code, stdout, stderr, out: read("out.txt") }).toEqual({
      code: 1,
      stdout: "blue\n",
      stderr: "",
      out: "mine",
    });
  });

  test("with no critic says that only a model judged", async () => {
    const server = await chatServer(scripts);
    const { json, stderr } = await project().reflexion(["run", "-", server.flags, "--json"], {
      input: "A colour",
    });
    expect(json()).toMatchObject({
      status: "passed",
      basis: "model",
      score: 9,
      lessons: [],
      usage: { calls: 2, usd: null },
    });
    expect(stderr).toContain("only by a model");
  });

  test("reads its files however they were saved, and shows context to actor and critic", async () => {
    const server = await chatServer({ ...scripts, actor: ['{"n": 1}'] });
    const { reflexion } = project({
      "task.md": Buffer.from("\ufeffCount the cafés\r\n", "utf16le"),
      "facts.txt": "\ufeffOne\r\nonly",
      "schema.json": '\ufeff{"type": "object", // a comment\r\n"required": ["n"],}',
    });
    const { json } = await reflexion([
      "run",
      "@task.md",
      "--context",
      "facts.txt",
      "--schema",
      "schema.json",
      "--rubric",
      "Exact",
      server.flags,
      "--json",
    ]);
    expect(json()).toMatchObject({ output: { n: 1 }, basis: "model" });
    expect(server.requests.map(promptOf)).toEqual(
      Array(2).fill(expect.stringMatching(/One\nonly[\s\S]*Count the cafés\n/)),
    );
  });

  test("checks a draft with no model at all", async () => {
    const { code, stdout } = await project({ draft: "red\n" }).reflexion([
      "run",
      "A colour",
      "--draft",
      "draft",
      "--max-trials",
      "1",
      CHECK,
    ]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "red\n" });
  });

  test("takes a person's answers", async () => {
    const server = await chatServer(scripts);
    const { json } = await project().reflexion(
      ["run", "A colour", "--human", server.flags, "--json"],
      { input: "Warmer please\ny\n" },
    );
    expect(json()).toMatchObject({
      basis: "human",
      trials: [{ verdict: { feedback: "Warmer please" } }, { output: "red" }],
    });
  });

  test("--events prints one event a line", async () => {
    const server = await chatServer(scripts);
    const { stdout } = await project().reflexion([
      "run",
      "A colour",
      CHECK,
      server.flags,
      "--events",
    ]);
    const types = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).type);
    expect([types[0], types.at(-1)]).toEqual(["run-start", "run-end"]);
    expect(types).toContain("output-delta");
  });

  test("flags outrank variables, which outrank the config", async () => {
    const server = await chatServer({ actor: (_prompt, index) => `try ${index}` });
    const config = { ...server.options, maxTrials: 4, strategy: "retry", check: "false" };
    const { reflexion } = project({ "reflexion.config.json": JSON.stringify(config) });
    const trials = async (flags, env) =>
      (await reflexion(["run", "task", "--json", flags], { env })).json().trials.length;
    const env = { REFLEXION_MAX_TRIALS: "2" };
    expect([
      await trials([]),
      await trials([], env),
      await trials(["--max-trials", "1"], env),
    ]).toEqual([4, 2, 1]);
  });

  test("never stores or prints a key", async () => {
    const key = "sk-top-secret-key";
    const server = await chatServer({
      m: ["a", { status: 401, body: { error: { message: `Bad key ${key}` } } }],
    });
    const { reflexion, path } = project({}, { OPENAI_API_KEY: key, OPENAI_BASE_URL: server.url });
    const { stdout, stderr } = await reflexion([
      "run",
      "task",
      "--model",
      "openai:m",
      "--check",
      "env; false",
      "--json",
    ]);
    const stored = readdirSync(path(".reflexion")).map((file) =>
      readFileSync(path(`.reflexion/${file}`), "latin1"),
    );
    expect(stderr).toContain("401");
    expect(stdout + stderr + stored).not.toContain(key);
  });

  test("Ctrl-C stops the check, and prints the best so far and how to resume", async () => {
    const server = await chatServer(scripts);
    const { reflexion, path, read } = project();
    const check =
      "grep -q red || exit 1; test -e pid || { sleep 60 & echo $! > tmp; mv tmp pid; wait; }";
    const running = reflexion([
      "run",
      "A colour",
      "--check",
      check,
      server.flags,
      "--run-id",
      "my run",
    ]);
    await expect.poll(() => existsSync(path("pid")), { timeout: 20_000 }).toBe(true);
    running.child.kill("SIGINT");
    expect(await running).toMatchObject({
      code: 130,
      stdout: "blue\n",
      stderr: expect.stringContaining("reflexion resume 'my run'"),
    });
    expect(isRunning(Number(read("pid")))).toBe(false);
    expect(await reflexion(["resume", "my run"])).toMatchObject({ code: 0, stdout: "red\n" });
  });
});

describe("one message, with the remedy and no stack trace", () => {
  const MODEL = ["--model", "compat:m"];
  const expectMessage = ({ code, stdout, stderr }, status, message) => {
    expect({ code, stdout }).toEqual({ code: status, stdout: "" });
    expect(stderr.match(/^error: .*/gm)).toEqual([expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  };

  test.each([
    [["run", "task", "--max-trails", "2"], {}, /Did you mean --max-trials/],
    [["run", "two", "words"], {}, /quotes/],
    [["run", "task", "--max-trials", "0"], {}, /--max-trials must be a whole number from 1/],
    [["run", "task", "--strategy", "best"], {}, /one of auto, single/],
    [["run", "task", "--check", " "], {}, /--check must be text/],
    [["run", " "], {}, /task is empty/],
    [["run", "@gone.md"], {}, /gone.md, which does not exist/],
    [["run", "task", "--model", "openai:m"], {}, /OPENAI_API_KEY is not set/],
    [["run", "task", MODEL], {}, /--base-url/],
    [
      ["run", "task", "--model", "openai:new", "--budget-usd", "1"],
      {},
      /price of openai:new.*--price openai:new=IN,OUT.*config: "price".*library: price/,
      { OPENAI_API_KEY: "k" },
    ],
    [["run", "task", MODEL, "--out", "."], {}, /is a folder/],
    [
      ["run", "task", "--schema", "s.json"],
      { "s.json": '{\n"type" "object"}' },
      /s.json is not JSON: colon expected at line 2/,
    ],
    [
      ["run", "task", "--schema", "s.json"],
      { "s.json": '{"type": "thing"}' },
      /s.json: .*type must be/,
    ],
    [["run", "task"], { "reflexion.config.json": '{"max-trials": 2}' }, /Did you mean "maxTrials"/],
    [
      ["run", "task"],
      { "reflexion.config.json": '{"threshold": 80}' },
      /"threshold" in reflexion.config.json must be/,
    ],
    [["resume", "nope"], {}, /no run nope.*runs list/],
  ])("%j", async (args, files, message, env) => {
    expectMessage(await project(files, env).reflexion(args), 2, message);
  });

  test("a server that is down", async () => {
    expectMessage(
      await project({}, { OLLAMA_HOST: await deadUrl() }).reflexion([
        "run",
        "task",
        "--model",
        "ollama:m",
      ]),
      3,
      /ollama serve/,
    );
  });

  test("a model that is not pulled", async () => {
    const { url } = await serve((_request, response) =>
      sendJson(response, 404, { error: "model 'm' not found" }),
    );
    expectMessage(
      await project({}, { OLLAMA_HOST: url }).reflexion(["run", "task", "--model", "ollama:m"]),
      3,
      /ollama pull m/,
    );
  });
});

describe("the journal", () => {
  test.each([1, 2, 3, 4, 5, 6, 7, 8])(
    "after kill -9 in call %i, resume repeats no finished call",
    async (fatal) => {
      const killing = (answer) => (prompt) => {
        if (server.requests.length !== fatal) return answer(prompt);
        running.child.kill("SIGKILL");
        return HANG;
      };
      const latest = (prompt, word) =>
        Number([...prompt.matchAll(new RegExp(`${word} (\\d)`, "g"))].at(-1)?.[1] ?? 0);
      const server = await chatServer({
        actor: killing((prompt) => `answer ${latest(prompt, "insight") + 1}`),
        critic: killing((prompt) => score(latest(prompt, "answer") * 3)),
        reflector: killing((prompt) => `insight ${latest(prompt, "answer")}`),
      });
      const { reflexion } = project();
      const command = ["run", "task", server.flags, "--run-id", "r", "--json", "--no-lessons"];
      const running = reflexion(command);
      await running;
      const { json } = await reflexion(fatal % 2 ? command : ["resume", "r", "--json"]);
      expect(json()).toMatchObject({ status: "passed", output: "answer 3", usage: { calls: 8 } });
      expect(server.requests).toHaveLength(9);
    },
  );

  test("a raised budget resumes, from any folder; another task under the id exits 2", async () => {
    const server = await chatServer(scripts);
    const { reflexion, path } = project({ "check.sh": "grep -q red" });
    const first = await reflexion([
      "run",
      "task",
      "--check",
      "sh check.sh",
      server.flags,
      "--run-id",
      "r",
      "--budget-tokens",
      "100",
    ]);
    expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining("larger budget") });
    const elsewhere = project().reflexion;
    expect(
      await elsewhere(["resume", "r", "--store", path(".reflexion"), "--budget-tokens", "9000"]),
    ).toMatchObject({ code: 0, stdout: "red\n" });
    expect(
      (await reflexion(["run", "other", "--check", "sh check.sh", server.flags, "--run-id", "r"]))
        .code,
    ).toBe(2);
  });

  test("is shared by processes, and read with runs", async () => {
    const server = await chatServer({
      ...scripts,
      actor: (prompt) => (prompt.includes("warmer") ? "red" : "blue\x1b[2J"),
    });
    const { reflexion } = project();
    const ids = ["a", "b", "c", "d"];
    const runs = await Promise.all(
      ids.map((id) =>
        reflexion(["run", `Task ${id}`, CHECK, server.flags, "--run-id", id, "--no-lessons"]),
      ),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);

    const { stdout } = await reflexion(["runs", "show", "b", "--prompts"]);
    expect(stdout).toMatch(
      /Prompt \(user\)[\s\S]*Task b[\s\S]*blue[\s\S]*Too cold[\s\S]*Reflection\s+Try a warmer[\s\S]*Passed/,
    );
    expect(stdout).not.toContain("\x1b");
    expect((await reflexion(["runs", "show", "b", "--json"])).json()).toMatchObject({
      status: "passed",
      trials: { length: 2 },
    });
    await reflexion(["runs", "remove", "b"]);
    expect(
      (await reflexion(["runs", "list", "--json"]))
        .json()
        .map(({ runId }) => runId)
        .sort(),
    ).toEqual(["a", "c", "d"]);
  });

  test("is not made by reading it", async () => {
    const { reflexion, cwd } = project();
    expect((await reflexion(["runs", "list"])).stdout).toContain("No runs yet");
    expect(readdirSync(cwd)).toEqual([]);
  });
});

test("doctor says what is there, and how to get what is not", async () => {
  const { url } = await serve((_request, response) =>
    sendJson(response, 200, { models: [{ name: "qwen3:latest" }] }),
  );
  const { reflexion } = project({}, { OLLAMA_HOST: url });
  expect(await reflexion(["doctor"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/✓ Model +ollama:qwen3:latest/),
  });
  expect(await reflexion(["doctor", "--model", "ollama:gone"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("ollama pull gone"),
  });
});

test("--help shows a few flags, and --help-all the rest", async () => {
  const flagsOf = async (...args) =>
    (await project().reflexion(args)).stdout.match(/^ +--[\w-]+/gm).map((flag) => flag.trim());
  const [few, all] = [await flagsOf("batch", "--help"), await flagsOf("batch", "--help-all")];
  expect(few).toEqual(expect.arrayContaining(["--max-error", "--help-all"]));
  expect(few.length).toBeLessThan(13);
  expect(all).toEqual(expect.arrayContaining(["--max-error", "--lease", "--temperature"]));
  for (const [name, common] of Object.entries(COMMON_FLAGS)) {
    const { flags } = COMMANDS.find(({ usage }) => usage.split(" ")[0] === name);
    expect(flags.map((flag) => flag.name)).toEqual(expect.arrayContaining(common));
  }
});

test("--help has examples", async () => {
  for (const args of [[], ["run"], ["runs", "show"]]) {
    expect(await project().reflexion([args, "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Examples:"),
    });
  }
});
