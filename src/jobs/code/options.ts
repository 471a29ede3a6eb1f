import { type OptionTable, omit, under } from "../../core/options.js";
import type { Result } from "../../core/result.js";
import { FLAG, oneOf, TEXT, WHOLE } from "../../core/rules.js";
import { RUBRIC_OPTION, SOLVE_OPTIONS, type SolveOptions } from "../../run/options.js";
import type { Isolation } from "../../sandbox/isolation.js";
import { LANGUAGE_NAMES, type LanguageName } from "./language.js";
import { SANDBOX_OPTIONS, type SandboxOptions } from "./sandbox-options.js";

export interface CodeOptions
  extends Omit<SolveOptions<string, string>, "schema" | "stepByStep" | "maxError">,
    SandboxOptions {
  /** By default told from the task, or else Python. */
  lang?: LanguageName;
  /** The text of your tests: bare asserts, or a pytest, unittest, node:test or #[test] file. */
  tests?: string;
  /** How many the critic's model writes, or the tests themselves. Default 5 if nothing else tests. */
  selfTests?: number | readonly string[];
  /** False leaves TypeScript unchecked, although `tsc` is installed. */
  typeCheck?: boolean;
  /** Criteria for a model that reviews code which has passed its tests. `critic` also comes on top. */
  rubric?: string | readonly string[];
  /** @internal Makes an attempt even if nothing can test it, for a bench that has hidden tests. */
  mayBeUntested?: boolean;
}

/** `output` is the source text. `sandbox` is where it was tested; null if it never was. */
export type CodeResult = Result<string> & { sandbox: Isolation | null };

export const CODE_OPTIONS = {
  ...under("Code", {
    lang: {
      rule: oneOf(LANGUAGE_NAMES),
      flag: "--lang NAME",
      help: `${LANGUAGE_NAMES.join(", ")} (default: by the files or the task)`,
      identity: ["critic"],
    },
    tests: {
      rule: TEXT,
      flag: "--tests FILE",
      help: "bare asserts, or a pytest, unittest, node:test or #[test] file",
      input: "file",
      identity: ["critic"],
    },
    selfTests: {
      rule: [
        `${WHOLE[0]} (in the library, also a list of tests)`,
        (value) => WHOLE[1](value) || (Array.isArray(value) && value.every(TEXT[1])),
      ],
      flag: "--self-tests N",
      help: "tests that the model writes, as advice (default: 5 if nothing else tests)",
      identity: ["critic", "bench"],
    },
    typeCheck: {
      rule: FLAG,
      flag: "--no-type-check",
      help: "do not check TypeScript with your tsc",
    },
    mayBeUntested: { rule: FLAG },
  }),
  ...SANDBOX_OPTIONS,
  rubric: RUBRIC_OPTION,
  ...omit(SOLVE_OPTIONS, "schema", "stepByStep", "maxError"),
} satisfies OptionTable<CodeOptions>;
