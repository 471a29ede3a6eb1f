export type { Isolation, SandboxChoice } from "../sandbox/isolation.js";
export { type CodeOptions, type CodeResult, code, streamCode } from "./code.js";
export type { CodeDetails } from "./critic.js";
export type { LanguageName } from "./language.js";
export type { SandboxOptions } from "./sandbox-options.js";
