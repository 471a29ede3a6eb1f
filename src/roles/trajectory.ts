export {
  type AgentStep,
  describeAction,
  describeSteps,
  describeTrace,
} from "../prompts/trajectory.js";
