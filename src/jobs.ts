// The registry of jobs. The command, `resume`, bench, the MCP server and the viewer find them here.
export { planJob } from "./agents/plan-job.js";
export { codeJob } from "./code/job.js";
export { gateJob } from "./patch/gate-job.js";
export { fixJob } from "./patch/job.js";
export { researchJob } from "./research/job.js";
export { verifyJob } from "./research/verify-job.js";
export { solveJob } from "./solve/solve-job.js";
