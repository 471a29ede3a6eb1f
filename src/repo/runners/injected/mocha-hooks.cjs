// A root hook for Mocha, which takes only one reporter: that stays the user's.
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

/** @typedef {{ isPending(): boolean, state?: string, file: string, titlePath(): string[] }} Test */

/** @typedef {{ bail(stops: boolean): void, suites: Suite[] }} Suite */

/** @type {(suite: Suite) => void} */
const goOn = (suite) => {
  suite.bail(false);
  suite.suites.forEach(goOn);
};

exports.mochaHooks = {
  /** @this {{ test: { parent: Suite } }} */
  beforeAll() {
    goOn(this.test.parent);
  },
  /** @this {{ test: { parent: { eachTest(visit: (test: Test) => void): void } } }} */
  afterAll() {
    const file = join(process.env.REFLEXION_MOCHA_RESULTS ?? "", `${process.pid}.jsonl`);
    this.test.parent.eachTest((test) => {
      const status = test.isPending() ? "skipped" : test.state;
      const name = [test.file, ...test.titlePath()].join(" > ");
      if (status) appendFileSync(file, `${JSON.stringify([status, name])}\n`);
    });
  },
};
