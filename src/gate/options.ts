// The options that `fix` and `gate` share.
import { COUNT, FLAG, oneOf, oneOrMore, TEXT, WORDS } from "../core/rules.js";
import { BLOCKING_KINDS } from "./findings.js";
import type { PatchRules } from "./verdict/case.js";

export type AllowedKind = (typeof BLOCKING_KINDS)[number];

export interface PatchOptions {
  /** Shell commands that must exit 0. */
  check?: string | readonly string[];
  /** Tests that must pass, by name. Other tests that failed before may then go on failing. */
  mustPass?: string | readonly string[];
  /** The patch must have a test that fails without the rest of it. */
  newTests?: boolean;
  /** Kinds of finding that do not fail the patch. */
  allow?: AllowedKind | readonly AllowedKind[];
  /** Lines added and removed, together. */
  maxDiffLines?: number;
  /** Fails a patch that removes an export or changes its signature. */
  preserveApi?: boolean;
  /** A folder in the repository. Default: the current one. */
  cwd?: string;
}

export const PATCH_OPTIONS = {
  check: {
    rule: oneOrMore(WORDS),
    flag: "--check CMD...",
    help: "a shell command that must exit 0",
    identity: ["critic"],
  },
  mustPass: {
    rule: oneOrMore(WORDS),
    flag: "--must-pass NAME...",
    help: "a test that must pass; others that failed before may go on failing",
    identity: ["critic"],
  },
  newTests: {
    rule: FLAG,
    flag: "--new-tests",
    help: "the patch must have a test that fails without the rest of it",
    identity: ["critic"],
  },
  allow: {
    rule: oneOrMore(oneOf(BLOCKING_KINDS)),
    flag: "--allow KIND...",
    help: `a kind of finding that does not fail the patch: ${BLOCKING_KINDS.join(", ")}`,
    identity: ["critic"],
  },
  maxDiffLines: {
    rule: COUNT,
    flag: "--max-diff-lines N",
    help: "fail a patch that adds and removes more lines",
    identity: ["critic"],
  },
  preserveApi: {
    rule: FLAG,
    flag: "--preserve-api",
    help: "fail a patch that removes an export or changes its signature",
    identity: ["critic"],
  },
  cwd: { rule: TEXT },
} as const;

export function rulesOf(options: PatchOptions): PatchRules {
  const { mustPass = [], newTests = false, preserveApi = false, allow = [] } = options;
  const names = [mustPass].flat();
  return {
    mustPass: names,
    newTests,
    preserveApi,
    allowed: [allow].flat(),
    oldFailuresMayStay: names.length > 0,
  };
}
