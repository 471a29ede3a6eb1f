// The API of node:test, run in this process and in order. The real runner reports by printing,
// which a solution could imitate, and differs from one Node release to the next.
const assert = require("node:assert");

/**
 * @typedef {(name: string, body: () => unknown, options?: { titled?: boolean, mustAssert?: boolean }) => Promise<void>} Perform
 * @typedef {(context?: any, done?: (error?: unknown) => void) => unknown} Body
 * @typedef {"before" | "after" | "beforeEach" | "afterEach"} Hook
 * @typedef {{ name: string, skipped: boolean, body: Body }} Test
 * @typedef {{ name: string, skipped: boolean, members: (Test | Suite)[], hooks: Record<Hook, Body[]> }} Suite
 */

/** @type {Hook[]} */
const HOOKS = ["before", "after", "beforeEach", "afterEach"];

/** @type {(name: string, skipped: boolean) => Suite} */
const newSuite = (name, skipped) => ({
  name,
  skipped,
  members: [],
  hooks: { before: [], after: [], beforeEach: [], afterEach: [] },
});

/** The arguments of `test` and `describe`, each of which may be left out. @type {(args: any[]) => Test} */
function toTest(args) {
  const body = args.find((arg) => typeof arg === "function");
  const options = args.find((arg) => typeof arg === "object") ?? {};
  return {
    name: typeof args[0] === "string" ? args[0] : body?.name || "test",
    skipped: Boolean(options.skip || options.todo || !body),
    body,
  };
}

/** @type {(body: Body, context?: unknown) => Promise<unknown>} */
const call = async (body, context) =>
  body.length < 2
    ? body(context)
    : new Promise((resolve, reject) =>
        body(context, (error) => (error ? reject(error) : resolve(undefined))),
      );

const realMock = () => require("node:test").mock;

/** A test fails if one of its subtests does. @type {(test: Test, each?: Suite[]) => Promise<unknown>} */
async function runBody({ name, skipped, body }, each = []) {
  if (skipped) return "skipped";
  const own = newSuite(name, false);
  let subtests = Promise.resolve();
  const context = {
    name,
    assert,
    get mock() {
      return realMock();
    },
    diagnostic() {},
    plan() {},
    skip: () => Object.assign(own, { skipped: true }),
    todo: () => Object.assign(own, { skipped: true }),
    test(/** @type {any[]} */ ...args) {
      subtests = subtests.then(async () => void (await runBody(toTest(args), [own])));
      return subtests.catch(() => {});
    },
    ...Object.fromEntries(
      HOOKS.map((hook) => [
        hook,
        (/** @type {Body} */ work) => (hook === "before" ? work() : own.hooks[hook].push(work)),
      ]),
    ),
  };
  try {
    for (const hook of each.flatMap(({ hooks }) => hooks.beforeEach)) await call(hook, context);
    await call(body, context);
    await subtests;
  } finally {
    for (const hook of [
      ...own.hooks.after,
      ...each.flatMap(({ hooks }) => hooks.afterEach).reverse(),
    ])
      await call(hook, context);
    if (`${body}`.includes(".mock")) realMock().reset();
  }
  return own.skipped ? "skipped" : undefined;
}

/** @param {Perform} perform */
function createRegistry(perform) {
  const root = newSuite("", false);
  let current = root;

  /** @type {(register: (test: Test) => void) => any} */
  const withVariants = (register) => {
    /** @type {(skip: boolean) => (...args: any[]) => void} */
    const variant =
      (skip) =>
      (...args) =>
        register({ ...toTest(args), ...(skip && { skipped: true }) });
    return Object.assign(variant(false), {
      skip: variant(true),
      todo: variant(true),
      only: variant(false),
    });
  };
  const test = withVariants((each) => current.members.push(each));
  const describe = withVariants(({ name, skipped, body }) => {
    const outer = current;
    current = newSuite(name, skipped);
    outer.members.push(current);
    if (!skipped) body();
    current = outer;
  });
  const hooks = Object.fromEntries(
    HOOKS.map((hook) => [hook, (/** @type {Body} */ work) => current.hooks[hook].push(work)]),
  );
  const globals = { test, it: test, describe, suite: describe, ...hooks };

  /** @type {(suite: Suite) => number} */
  const count = ({ members }) =>
    members.reduce((sum, member) => sum + ("members" in member ? count(member) : 1), 0);
  /** @type {(path: Suite[]) => Promise<void>} */
  const run = async (path) => {
    const suite = /** @type {Suite} */ (path.at(-1));
    for (const hook of suite.hooks.before) await call(hook);
    for (const member of suite.members) {
      const name = [...path, member].flatMap((each) => each.name || []).join(" > ");
      await ("members" in member
        ? run([...path, member])
        : perform(name, () => runBody(member, path)));
    }
    for (const hook of suite.hooks.after) await call(hook);
  };

  const api = Object.defineProperty(Object.assign(test, globals), "mock", {
    get: realMock,
    enumerable: true,
  });
  return { api, globals, count: () => count(root), run: () => run([root]) };
}

module.exports = { createRegistry };
