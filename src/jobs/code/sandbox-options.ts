import { type OptionTable, under } from "../../core/options.js";
import { COUNT, oneOf } from "../../core/rules.js";
import {
  DEFAULT_LIMITS,
  type Limits,
  SANDBOX_CHOICES,
  type SandboxChoice,
} from "../../sandbox/isolation.js";

export interface SandboxOptions {
  /** Default `auto`, which never runs code unisolated. */
  sandbox?: SandboxChoice;
  /** Default 1024. */
  memoryMb?: number;
}

export const SANDBOX_OPTIONS = under("Sandbox", {
  sandbox: {
    rule: oneOf(SANDBOX_CHOICES),
    default: "auto",
    flag: "--sandbox KIND",
    help: "auto, bubblewrap, restricted, or none for no isolation",
  },
  memoryMb: {
    // With less, the interpreters themselves do not start.
    rule: ["a whole number from 256", (value) => COUNT[1](value) && Number(value) >= 256],
    default: DEFAULT_LIMITS.memoryMb,
    flag: "--memory-mb N",
    help: "the memory that code may use",
  },
}) satisfies OptionTable<SandboxOptions>;

export function limitsOf(options: Partial<Limits>): Limits {
  const { timeoutSeconds = DEFAULT_LIMITS.timeoutSeconds, memoryMb = DEFAULT_LIMITS.memoryMb } =
    options;
  return { timeoutSeconds, memoryMb };
}
