import { COUNT, oneOf, type Rule } from "../core/rules.js";
import {
  DEFAULT_LIMITS,
  type Limits,
  SANDBOX_CHOICES,
  type SandboxChoice,
} from "../sandbox/isolation.js";

export interface SandboxOptions {
  /** Default `auto`, which never runs code unisolated. */
  sandbox?: SandboxChoice;
  /** Default 1024. */
  memoryMb?: number;
}

export const SANDBOX_RULES: Record<keyof SandboxOptions, Rule> = {
  sandbox: oneOf(SANDBOX_CHOICES),
  // With less, the interpreters themselves do not start.
  memoryMb: ["a whole number from 256", (value) => COUNT[1](value) && Number(value) >= 256],
};

export function limitsOf(options: Partial<Limits>): Limits {
  const { timeoutSeconds = DEFAULT_LIMITS.timeoutSeconds, memoryMb = DEFAULT_LIMITS.memoryMb } =
    options;
  return { timeoutSeconds, memoryMb };
}
