export type { PlanOptions } from "../jobs/plan/options.js";
export { plan, streamPlan } from "../jobs/plan/plan.js";
export type {
  Executor,
  ExecutorInput,
  Planner,
  PlannerInput,
  PlanStep,
  StepOutcome,
  StepResult,
} from "../jobs/plan/planner.js";
export type { AgentStep } from "../prompts/trajectory.js";
export { type AlfworldGame, alfworld } from "./alfworld.js";
export { type BridgedEnvironment, type BridgeOptions, bridge } from "./bridge.js";
export { connectMcp, type McpTools } from "./mcp.js";
export type { McpConfig, McpServer } from "./mcp-config.js";
export type { ReactOptions } from "./options.js";
export { type PlayOptions, play } from "./play/play.js";
export type { Environment, Observation } from "./play/world.js";
export { react } from "./react.js";
export { type Tool, type ToolControls, type Tools, tool } from "./tools.js";
