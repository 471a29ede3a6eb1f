import type { Context } from "../../core/roles.js";
import type { Isolation, Limits, SandboxChoice } from "../../sandbox/isolation.js";
import type { Report } from "./report.js";

export const LANGUAGE_NAMES = ["python", "typescript", "javascript", "rust"] as const;
export type LanguageName = (typeof LANGUAGE_NAMES)[number];

/** A call from the task's text, and what the task says it gives. */
interface StatedCall {
  call: string;
  expected: string;
}

/** What a test may call: the function to be written, if its name is known, and the task's helpers. */
export interface Subjects {
  entry: string | undefined;
  names: string[];
}

/** What can be told of a piece of test code without running it. */
export interface Inspection {
  /** Why it cannot be used, such as a syntax error. */
  problem?: string;
  /** The names that it uses, and neither defines nor gets from the language. */
  freeNames: string[];
  /** Those that it defines or imports, where the language can tell. */
  boundNames?: string[];
}

/** A language's toolchain in a sandbox. */
export interface Runner {
  isolation: Isolation;
  /** With `whole`, each text is a file of tests, which must hold some and be able to run here. */
  inspect(tests: readonly string[], whole: boolean, signal: AbortSignal): Promise<Inspection[]>;
  /** `entry` is the function under test, if that is known. */
  test(
    job: { source: string; tests: string; entry?: string },
    signal: AbortSignal,
  ): Promise<Report>;
}

/** All that the job knows of a language. */
export interface Language {
  /** As in a prompt. */
  title: string;
  /** The tags of its code fences, the usual one first. */
  tags: readonly string[];
  /** Matches a line that starts a top-level definition; its last group to match is the name. */
  definition: RegExp;
  imports: RegExp;
  /** Matches a line that belongs to the definition after it. */
  lead: RegExp;
  /** Matches its strings and comments. */
  opaque: RegExp;
  /** Whether a body is set off by braces, or else by indentation. */
  braces: boolean;
  /** A one-line test that `call` gives `expected`. `lenient` allows for a rounded number. */
  assertion(example: StatedCall, lenient: boolean): string;
  /** A test that a `>>>` example prints `shown`, if the language has a runner for those. */
  doctest?(source: string, shown: string): string;
  /** What the user's own type checker, if they have one, finds wrong with a solution. */
  typeErrors?(source: string, context: Pick<Context, "signal" | "notice">): Promise<string[]>;
  /** Throws `unjudged`, with the remedy, if the toolchain or the sandbox is missing. */
  runner(sandbox: SandboxChoice, limits: Limits): Promise<Runner>;
}
