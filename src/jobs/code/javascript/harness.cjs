// Runs prepared tests on a prepared solution, inside the sandbox. Node ends when it would for the
// tests alone, and its exit status counts. See report.ts for the messages.
const assert = require("node:assert");
const { readSync, writeSync } = require("node:fs");
const { Assertions } = require("./assertions.cjs");
const { link } = require("./reporter.cjs");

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

/** @returns {{ secret: string, solution: string, tests: string, total: number, mustAssert: boolean, usesNodeTest: boolean }} */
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

const job = readJob();
const assertions = new Assertions(job.solution);
let failures = 0;
let hasLoaded = false;
/** Who called `process.exit`. @type {"tests" | "solution" | undefined} */
let exitedBy;
/** What was thrown where no test caught it. @type {string[]} */
const uncaught = [];

/** @type {(message: Record<string, unknown>) => void} */
function say(message) {
  if (message.status === "failed" || message.error) failures++;
  write(`\n${job.secret}${stringify(Object.setPrototypeOf(message, null))}\n`);
}

/** A top-level statement that checks something. */
class BareTest {
  /** Those whose checks are still to come. @type {Set<BareTest>} */
  static pending = new Set();
  /** @type {BareTest | undefined} */
  static latest;
  assertionsBefore = assertions.count;
  isAwaited = false;

  /** `isUnseen`: it can check something with no assertion, as by a `throw`. */
  constructor(/** @type {string} */ name, /** @type {boolean} */ isUnseen) {
    this.name = name;
    this.isUnseen = isUnseen;
    BareTest.pending.add(this);
    BareTest.latest = this;
    say({ begin: name });
  }

  /** `value` is that of the statement, if it is an expression. @type {(value?: unknown) => void} */
  done(value) {
    this.isAwaited = value instanceof Promise;
    if (value instanceof Promise)
      value.then(
        () => this.done(),
        (error) => this.fail(error),
      );
    else if (assertions.count > this.assertionsBefore) this.end();
  }

  /** @type {(error: unknown) => void} */
  fail(error) {
    const words = assertions.explain(error);
    const detail = words.startsWith(" ") ? `${this.name}\n${words}` : words;
    say(BareTest.pending.delete(this) ? { status: "failed", detail } : { error: detail });
  }

  end() {
    const hasChecked = this.isUnseen || assertions.count > this.assertionsBefore;
    if (BareTest.pending.delete(this)) say({ status: hasChecked ? "passed" : "skipped" });
  }
}

/** As `console.assert` does not throw, a test cannot catch its failure. @type {(holds: unknown) => void} */
function consoleAssert(holds) {
  if (holds) return;
  const error = new assert.AssertionError({ message: "it is false" });
  const test = BareTest.latest;
  if (test && BareTest.pending.has(test)) test.fail(error);
  else if (failures === 0) say({ error: assertions.explain(error) });
}

/** @type {(status: unknown) => void} */
function finish(status) {
  if (failures === 0) for (const error of uncaught) say({ error });
  const isCutShort =
    exitedBy === "solution" ||
    link.state === "running" ||
    (!hasLoaded && !exitedBy) ||
    [...BareTest.pending].some(({ isAwaited }) => isAwaited);
  if (isCutShort && failures === 0) return;
  const [caught] =
    link.state === "unused" ? [...assertions.open].filter(({ mayThrow }) => !mayThrow) : [];
  if (failures === 0 && caught)
    say({ error: `${caught.text}\n  It failed, and the tests caught that.` });
  if (failures === 0 && status) say({ error: `The tests ended with the exit status ${status}.` });
  if (failures === 0) for (const test of BareTest.pending) test.end();
  if (job.mustAssert && assertions.count === 0) say({ nothingAsserted: true });
  say({ end: true });
}

/** @type {(error: unknown) => void} */
function onUncaught(error) {
  uncaught.push(assertions.explain(error).trim());
  // node:test gives it to the test that it came from.
  if (link.state === "unused") exit(1);
}

function watchProcess() {
  Error.stackTraceLimit = 50;
  for (const stream of [process.stdout, process.stderr]) stream.write = write;
  for (const api of [assert, assert.strict]) Object.freeze(api);
  Object.assign(link, { say, explain: assertions.explain.bind(assertions) });
  process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);
  process.exit = (code) => {
    exitedBy ??= /\bsolution\.js:/.test(`${new Error().stack}`) ? "solution" : "tests";
    return exit(code);
  };
  // The tests' own listeners for the exit may still assert, or set the status.
  const emit = /** @type {(...args: unknown[]) => boolean} */ (process.emit.bind(process));
  Reflect.set(process, "emit", (/** @type {unknown[]} */ ...args) => {
    if (args[0] !== "exit") return emit(...args);
    try {
      emit(...args);
    } catch (error) {
      uncaught.push(assertions.explain(error).trim());
    }
    finish(args[1] || process.exitCode);
    return true;
  });
}

/** @type {(name: string) => any} */
const builtin = (name) => require(name.replace(/^(node:)?/, "node:"));

/** Gives the solution's names, and what a test gets by importing it. */
async function loadSolution() {
  /** @type {{ exports: any }} */
  const module = { exports: {} };
  const load = new AsyncFunction(
    ...["module", "exports", "require"],
    `${job.solution}\n//# sourceURL=solution.js`,
  );
  const requireInSolution = Object.assign(builtin.bind(null), { main: {} });
  const declared = await load(module, module.exports, requireInSolution);
  const names = { ...declared, ...module.exports };
  const whole = typeof module.exports === "function" ? module.exports : undefined;
  const exported = whole ? Object.assign(whole, { ...declared, ...whole }) : { ...names };
  Object.defineProperty(exported, "__esModule", { value: !whole && "default" in names });
  return { names, exported };
}

async function main() {
  say({ total: job.total });
  say({ begin: "loading the solution" });
  const { names, exported } = await loadSolution();
  const module = { exports: {} };
  /** @type {(name: string) => unknown} */
  const requireInTests = (name) => (/^\.|^solution$/.test(name) ? exported : builtin(name));
  const { test, it, describe, suite, before, after, beforeEach, afterEach } = job.usesNodeTest
    ? builtin("test")
    : {};
  if (job.usesNodeTest) {
    link.state = "running";
    // This starts the runner, so that it reports its end also if no test is registered.
    before(() => {});
  }
  /** @type {Record<string, unknown>} */
  const given = {
    ...(job.usesNodeTest && { test, it, describe, suite, before, after, beforeEach, afterEach }),
    ...names,
    assert,
    console: Object.create(console, { assert: { value: consoleAssert } }),
    require: Object.assign(requireInTests, { main: module }),
    module,
    exports: module.exports,
    __dirname: process.cwd(),
    __filename: `${process.cwd()}/tests.js`,
    __assertions: assertions,
    __BareTest: BareTest,
  };
  const keys = Object.keys(given).filter((key) => /^[\w$]+$/.test(key) && key !== "default");
  // The inner function lets the tests declare a name that they were also given.
  await new AsyncFunction(
    ...keys,
    `return (async () => {${job.tests}\n})();\n//# sourceURL=tests.js`,
  )(...keys.map((key) => given[key]));
  hasLoaded = true;
}

watchProcess();
main().catch((error) => {
  say({ error: assertions.explain(error).trim() });
  exit(1);
});
