import { isolationSuite, testFileSuite } from "../support/code-suites.js";

// Python takes seconds to start in this sandbox, so its suites are in full/sandbox.test.ts.
isolationSuite("restricted", "javascript");
testFileSuite("restricted", "typescript");
