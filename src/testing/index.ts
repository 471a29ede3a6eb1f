export {
  type Script,
  type Scripted,
  type ScriptedReply,
  scriptedActor,
  scriptedCritic,
  scriptedModel,
} from "./doubles.js";
