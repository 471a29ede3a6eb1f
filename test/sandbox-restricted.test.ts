import { isolationSuite, testFileSuite } from "./support/code-suites.js";

isolationSuite("restricted", "javascript");
isolationSuite("restricted", "python");
testFileSuite("restricted", "typescript");
testFileSuite("restricted", "python");
