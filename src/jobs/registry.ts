// The registry of jobs. The command, `resume`, bench, the MCP server and the viewer find them here.

export { solveJob } from "../run/solve-job.js";
export { codeJob } from "./code/job.js";
export { fixJob } from "./fix/job.js";
export { gateJob } from "./gate/job.js";
export { planJob } from "./plan/job.js";
export { researchJob, verifyJob } from "./research/job.js";
