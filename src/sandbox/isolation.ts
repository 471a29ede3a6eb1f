/**
 * `bubblewrap`: kernel namespaces, on Linux. `restricted`: Node's permission model, on any system,
 * against accidents only. `none`: the user's own rights.
 */
export type Isolation = "bubblewrap" | "restricted" | "none";

/** `auto` takes the strongest that works, and never `none`. */
export const SANDBOX_CHOICES = ["auto", "bubblewrap", "restricted", "none"] as const;
export type SandboxChoice = (typeof SANDBOX_CHOICES)[number];

export interface Limits {
  timeoutSeconds: number;
  memoryMb: number;
}

export const DEFAULT_LIMITS: Limits = { timeoutSeconds: 10, memoryMb: 1024 };

/** A process that prints `READY`, reads one job as a line of JSON, and does it. */
export interface Program {
  isolation: Isolation;
  /** Under `restricted`: a script for Node, and its arguments. */
  command: string[];
  /** What it must read, besides the system's own folders. */
  reads: string[];
  env?: Record<string, string>;
  /** Written to its standard input at the start, before it prints `READY`. */
  preamble?: string;
  /** It prints `READY` again if a job left nothing behind. Under bubblewrap it is process 1. */
  reusable?: boolean;
}

/** Followed by the token in `$REFLEXION_TOKEN`, on a line of its own. */
export const READY = "ready ";
