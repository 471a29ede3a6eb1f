import type { FixResult } from "../../gate/result.js";
import type { Job } from "../../run/job.js";
import { GATE_OPTIONS, type GateOptions } from "./options.js";

export const GATE_TASK = "Judge the changes in the working tree";

export const gateJob: Job<GateOptions, FixResult> = {
  name: "gate",
  argument: "title",
  defaultTask: GATE_TASK,
  summary: "Judge the changes in this git repository by its checks; it needs no model",
  examples: ['--check "npm test"', "--check pytest --check mypy --base origin/main --new-tests"],
  options: GATE_OPTIONS,
  load: () => import("./prepare.js"),
};
