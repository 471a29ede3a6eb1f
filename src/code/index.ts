export { code, streamCode } from "../jobs/code/code.js";
export type { CodeDetails } from "../jobs/code/critic.js";
export type { LanguageName } from "../jobs/code/language.js";
export type { CodeOptions, CodeResult } from "../jobs/code/options.js";
export type { SandboxOptions } from "../jobs/code/sandbox-options.js";
export type { Isolation, SandboxChoice } from "../sandbox/isolation.js";
