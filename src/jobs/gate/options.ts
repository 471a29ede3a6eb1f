import { type OptionTable, under } from "../../core/options.js";
import { WORDS } from "../../core/rules.js";
import { PATCH_OPTIONS, type PatchOptions } from "../../gate/options.js";
import { RUN_OPTIONS, type RunOptions } from "../../run/options.js";

export interface GateOptions
  extends PatchOptions,
    Pick<RunOptions, "timeoutSeconds" | "runId" | "signal" | "store" | "metadata" | "onEvent"> {
  /** The commit that the working tree is compared with. Default `HEAD`. */
  base?: string;
  /** A file that the verdict is added to, as Markdown. */
  summary?: string;
}

const { timeoutSeconds, runId, signal, store, metadata, onEvent } = RUN_OPTIONS;

export const GATE_OPTIONS = {
  ...under("Patch", {
    ...PATCH_OPTIONS,
    base: {
      rule: WORDS,
      default: "HEAD",
      flag: "--base REF",
      help: "the commit that the working tree is compared with",
      identity: ["critic"],
    },
    summary: {
      rule: WORDS,
      flag: "--summary FILE",
      help: "add the verdict to this file, as Markdown (default: $GITHUB_STEP_SUMMARY)",
    },
  }),
  timeoutSeconds: { ...timeoutSeconds, help: "for one check" },
  ...{ runId, signal, store, metadata, onEvent },
} satisfies OptionTable<GateOptions>;
