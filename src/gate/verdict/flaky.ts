// A test that turned green proves a fix only if it stays green with the patch, and red without it.
import type { CheckResult } from "../../repo/checks.js";
import { isStaticCheck } from "../../repo/command-words.js";
import { rememberResult } from "../../repo/remembered-checks.js";
import { listNames } from "../../repo/runners/test-names.js";
import type { Finding } from "../findings.js";
import type { PatchCase } from "./case.js";
import { failuresIn } from "./compare.js";

/** Beyond one run on each side, quick checks are run again for this long. */
const EXTRA_MS = 2000;
/** Uneven, so that a test that passes on every second or third run cannot keep in step with it. */
const ORDER = ["patch", "base", "base", "patch", "patch", "base"] as const;

export interface Reruns {
  findings: Finding[];
  /** All that turned green also passes without the patch. */
  provesNothing: boolean;
}

/** Those of `mended` that fail in a run. The command stands for a check that names no tests. */
function failingIn(result: CheckResult, mended: readonly string[]): string[] {
  const failed = new Set(result.names && failuresIn(result.names));
  const passed = new Set(result.names?.passed);
  return mended.filter(
    (name) =>
      failed.has(name) ||
      (!result.passed && !passed.has(name) && (name === result.command || passed.size === 0)),
  );
}

/** `wasRerun` is whether an experiment has run the checks on the patch a second time. */
export async function rerunMended(patch: PatchCase, wasRerun: boolean): Promise<Reruns> {
  const { workspace, context, base, tree, rules } = patch;
  const checks = patch.checks.filter(
    ({ before, comparison }) =>
      comparison.mended.length > 0 && !before.couldNotRun && !isStaticCheck(before.command),
  );
  const commands = checks.map(({ before }) => before.command);
  const [unsteady, lucky] = [new Set<string>(), new Set<string>()];
  let hasFailedAgain = false;
  const started = performance.now();
  const isRemembered = checks.some(({ before }) => before.isRemembered);
  for (const [turn, side] of checks.length > 0 ? ORDER.entries() : []) {
    // A remembered failure may come from a set-up that was since mended: a second pass shows that.
    const isSecondOpinion = turn === 2 && isRemembered && lucky.size > 0;
    if (turn > 1 && !isSecondOpinion && (lucky.size > 0 || performance.now() - started > EXTRA_MS))
      break;
    if (
      side === "patch" ? turn === 0 && wasRerun : checks.every(({ before }) => before.isConfirmed)
    )
      continue;
    const results = await workspace.check(side === "patch" ? tree : base.tree, context, {
      commands,
      isRerun: true,
    });
    for (const [index, { comparison }] of checks.entries()) {
      const result = results[index] as CheckResult;
      const failing = new Set(failingIn(result, comparison.mended));
      if (side === "patch") for (const name of failing) unsteady.add(name);
      else {
        for (const name of comparison.mended) if (!failing.has(name)) lucky.add(name);
        hasFailedAgain ||= failing.size > 0;
        if (workspace.inPlace)
          rememberResult(workspace.repository, base.tree, {
            ...result,
            isConfirmed: lucky.size === 0,
          });
      }
    }
    if (unsteady.size > 0) break;
  }
  if (isRemembered && !hasFailedAgain) lucky.clear();

  const mayBlock = !rules.allowed.includes("flaky");
  const mended = patch.checks.flatMap(({ comparison }) => comparison.mended);
  const provesNothing = lucky.size > 0 && mended.every((name) => lucky.has(name));
  const finding = (names: Set<string>, blocking: boolean, words: string): Finding[] =>
    names.size > 0
      ? [{ kind: "flaky", file: "", blocking, message: `${listNames([...names])} ${words}` }]
      : [];
  return {
    provesNothing,
    findings: [
      ...finding(unsteady, mayBlock, "passed with the patch, but failed when run again."),
      ...finding(
        lucky,
        mayBlock && provesNothing,
        "also passed without the patch, which proves no fix.",
      ),
    ],
  };
}
