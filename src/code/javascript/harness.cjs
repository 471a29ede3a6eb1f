// Runs prepared tests on a prepared solution, inside the sandbox. See report.ts for the messages.
const assert = require("node:assert");
const { readSync, writeSync } = require("node:fs");
const { inspect } = require("node:util");
const { createRegistry } = require("./node-test.cjs");

const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
// Held here, so that a solution which replaces them changes nothing.
const { stringify } = JSON;
const exit = process.exit.bind(process);
const toBytes = Buffer.from.bind(Buffer);

/** Blocks while the pipe is full, so that a flood meets the limit on output, not that on memory. */
function write(/** @type {string | Uint8Array} */ text) {
  const bytes = toBytes(/** @type {string} */ (text));
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(1, bytes, done);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
    }
  }
  return true;
}

/** @returns {{ secret: string, solution: string, tests: string, total: number }} */
function readJob() {
  write(`\nready ${process.env.REFLEXION_TOKEN}\n`);
  delete process.env.REFLEXION_TOKEN;
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const chunk = Buffer.alloc(65_536);
    const size = readSync(0, chunk);
    if (size === 0) exit(0);
    chunks.push(chunk.subarray(0, size));
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

/** @type {(value: unknown) => string} */
const show = (value) =>
  inspect(value, {
    depth: 4,
    breakLength: Infinity,
    compact: true,
    maxStringLength: 300,
    maxArrayLength: 40,
  }).slice(0, 400);

async function main() {
  const job = readJob();
  /** @type {(message: object) => void} */
  const say = (message) =>
    void write(`\n${job.secret}${stringify(Object.setPrototypeOf(message, null))}\n`);
  for (const stream of [process.stdout, process.stderr]) stream.write = write;
  for (const api of [assert, assert.strict]) Object.freeze(api);

  /** The assertion that is under way, and the two sides of its comparison. */
  let site = "";
  /** @type {unknown[]} */
  let sides = [];
  let assertions = 0;
  /** As `console.assert` does not throw, a test cannot catch its failure. @type {string | undefined} */
  let softFailure;

  /** @type {(error: any) => string} */
  const explain = (error) => {
    const [actual, expected, operator] = /qual|=$/.test(error?.operator)
      ? [error.actual, error.expected, error.operator]
      : sides;
    const compared =
      error instanceof assert.AssertionError && operator && !/^(not|!)/.test(operator);
    const relation = /^[<>]/.test(operator) ? `a value ${operator} ` : "";
    const where = /solution\.js:(\d+)/.exec(`${error?.stack}`);
    const source = where && job.solution.split("\n")[Number(where[1]) - 3]?.trim();
    const what = compared
      ? `expected ${relation}${show(expected)}, got ${show(actual)}`
      : error instanceof Error
        ? `${error.name}: ${error.message}`
        : `It threw ${show(error)}`;
    return `${site ? `${site}\n  ` : ""}${what}${source ? `\n  in the solution at: ${source.slice(0, 200)}` : ""}`;
  };

  /** @type {import("./node-test.cjs").Perform} */
  const perform = async (name, body, { titled = true, mustAssert = false } = {}) => {
    say({ begin: name });
    const before = assertions;
    site = "";
    let failure;
    let skipped = false;
    try {
      skipped = (await body()) === "skipped";
    } catch (error) {
      failure = site || titled ? explain(error) : `${name}\n  ${explain(error)}`;
    }
    failure = softFailure ?? failure;
    softFailure = undefined;
    if (failure) say({ status: "failed", detail: titled ? `${name}\n${failure}` : failure });
    else say({ status: skipped || (mustAssert && assertions === before) ? "skipped" : "passed" });
  };

  const harness = Object.freeze({
    /** @type {(text: string) => (result: unknown) => unknown} */
    at(text) {
      [site, sides] = [text, []];
      assertions++;
      return (result) => {
        if (!(result instanceof Promise)) site = "";
        return result;
      };
    },
    /** @type {(value: unknown, operator?: string) => unknown} */
    value(value, operator) {
      sides = operator ? [sides[0], value, operator] : [value];
      return value;
    },
    /** @type {(name: string, unseen: boolean, body: () => unknown) => Promise<void>} */
    test: (name, unseen, body) =>
      perform(name, async () => void (await body()), { titled: false, mustAssert: !unseen }),
  });
  const testConsole = Object.create(console, {
    assert: {
      value: (/** @type {unknown} */ holds) => {
        if (!holds) softFailure ??= explain(new assert.AssertionError({ message: "it is false" }));
      },
    },
  });

  /** @type {(error: unknown) => never} */
  const abandon = (error) => {
    say({ error: explain(error) });
    say({ end: true });
    return exit(0);
  };
  process.on("uncaughtException", abandon).on("unhandledRejection", abandon);

  try {
    say({ total: job.total });
    say({ begin: "loading the solution" });
    /** @type {{ exports: any }} */
    const module = { exports: {} };
    const builtins = Object.assign(
      (/** @type {string} */ name) => require(name.replace(/^(node:)?/, "node:")),
      { main: {} },
    );
    const load = new AsyncFunction(
      "module",
      "exports",
      "require",
      `${job.solution}\n//# sourceURL=solution.js`,
    );
    const declared = await load(module, module.exports, builtins);
    const names = { ...declared, ...module.exports };
    const whole = typeof module.exports === "function" ? module.exports : undefined;
    const exported = whole ? Object.assign(whole, { ...declared, ...whole }) : names;

    const registry = createRegistry(perform);
    /** @type {(name: string) => unknown} */
    const requireInTests = (name) => {
      if (name === "node:test") return registry.api;
      return /^\.|^solution$/.test(name)
        ? Object.defineProperty(exported, "__esModule", { value: !whole && "default" in names })
        : builtins(name);
    };
    const given = {
      ...registry.globals,
      ...names,
      assert,
      console: testConsole,
      require: requireInTests,
      module: { exports: {} },
      exports: {},
      __harness: harness,
    };
    const keys = Object.keys(given).filter((key) => /^[\w$]+$/.test(key) && key !== "default");
    // The inner function lets the tests declare a name that they were also given.
    await new AsyncFunction(
      ...keys,
      `return (async () => {${job.tests}\n})();\n//# sourceURL=tests.js`,
    )(...keys.map((key) => given[key]));
    say({ total: job.total + registry.count() });
    await registry.run();
    await new Promise((resolve) => setImmediate(resolve));
    if (softFailure) say({ error: softFailure });
    say({ end: true });
    exit(0);
  } catch (error) {
    abandon(error);
  }
}

main();
