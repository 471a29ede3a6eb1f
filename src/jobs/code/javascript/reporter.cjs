// A reporter for the real node:test, which passes its results on as the messages of report.ts.

/** Set by the harness, which loads this module before the runner does. */
const link = {
  /** @type {(message: object) => void} */
  say() {},
  /** @type {(error: unknown) => string} */
  explain: String,
  /** @type {"unused" | "running" | "done"} */
  state: "unused",
};

/** @param {AsyncIterable<import("node:test/reporters").TestEvent>} events */
async function* reporter(events) {
  /** The test that was last started at each depth. @type {{ name: string, hasChildren: boolean }[]} */
  const path = [];
  for await (const { type, data } of events) {
    if (type === "test:dequeue") link.say({ begin: data.name });
    if (type === "test:start") {
      path.length = data.nesting;
      for (const parent of path) parent.hasChildren = true;
      path.push({ name: data.name, hasChildren: false });
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const isGroup = data.details.type === "suite" || path[data.nesting]?.hasChildren;
    const error = /** @type {any} */ (data.details).error;
    if (error ? error.failureType === "subtestsFailed" : isGroup) continue;
    const name = [...path.slice(0, data.nesting), data].map((each) => each.name).join(" > ");
    if (error && !data.todo)
      link.say({ status: "failed", detail: `${name}\n${link.explain(error.cause ?? error)}` });
    else link.say({ status: data.skip || data.todo ? "skipped" : "passed" });
  }
  link.state = "done";
  yield "";
}

module.exports = Object.assign(reporter, { link });
