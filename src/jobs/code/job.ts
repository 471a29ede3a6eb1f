import type { Job } from "../../run/job.js";
import { CODE_OPTIONS, type CodeOptions, type CodeResult } from "./options.js";

export const codeJob: Job<CodeOptions, CodeResult> = {
  name: "code",
  argument: "task",
  summary: "Write a function or module that passes real tests, run in a sandbox",
  examples: [
    `"slugify(title) gives a lower-case URL slug" --tests test_slug.py --out slug.py`,
    "@stub.ts --self-tests 6   # a signature, with examples in its comment",
  ],
  options: CODE_OPTIONS,
  takes: ["out"],
  load: () => import("./prepare.js"),
};
