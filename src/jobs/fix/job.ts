import type { FixResult } from "../../gate/result.js";
import type { Job } from "../../run/job.js";
import { FIX_OPTIONS, type FixOptions } from "./options.js";

export const fixJob: Job<FixOptions, FixResult> = {
  name: "fix",
  argument: "goal",
  summary: "Patch this git repository until its checks pass; otherwise leave it untouched",
  examples: [
    '"make the parser accept empty input" --check "npm test"',
    '"add a --json flag" --check "npm test" --new-tests --preset codex',
    `@bug.md --check pytest --holdout "pytest hidden/" --agent 'my-agent "$REFLEXION_PROMPT"'`,
  ],
  options: FIX_OPTIONS,
  load: () => import("./prepare.js"),
};
