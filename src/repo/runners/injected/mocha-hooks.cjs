// A root hook for Mocha, which takes only one reporter: that stays the user's.
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

/** @typedef {{ isPending(): boolean, state?: string, file: string, titlePath(): string[] }} Test */

exports.mochaHooks = {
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
