// The one verdict on a patch, which `fix`, `gate` and the agents' hooks all give.
import { MAX_SCORE, type PartialVerdict } from "../../core/verdict.js";
import {
  type CheckContext,
  type CheckResult,
  type CheckRun,
  describeCheck,
  describeFailures,
  requireRan,
  scoreOf,
  toCheckRun,
} from "../../repo/checks.js";
import { rememberResult } from "../../repo/remembered-checks.js";
import { listNames } from "../../repo/runners/test-names.js";
import type { Baseline, Workspace } from "../../repo/workspace.js";
import { changedFiles } from "../audit/changed-file.js";
import { standingFindings } from "../audit/standing-rules.js";
import { findSuspects } from "../audit/suspects.js";
import { losesAssertions } from "../audit/test-code.js";
import { describeFinding, type Finding } from "../findings.js";
import type { PatchCase, PatchRules } from "./case.js";
import { compare, unmetMustPass } from "./compare.js";
import { testSuspects, toFinding } from "./experiments.js";
import { rerunMended } from "./flaky.js";
import { faultOfNewTests } from "./new-tests.js";

const MAX_DESCRIBED_FINDINGS = 20;

/** A patch verdict's `details`: the evidence for it. */
export type PatchDetails = {
  checks?: CheckRun[];
  holdout?: CheckRun;
  restored?: string[];
  findings?: Finding[];
  /** The tests, or the checks that name none, that failed before the patch and were let go on failing. */
  stillFailing?: string[];
  /** All that turned green also passes without the patch, so the run shows nothing and teaches nothing. */
  flaky?: boolean;
};

export interface PatchVerdict extends PartialVerdict {
  passed: boolean;
  feedback: string;
  details: PatchDetails;
}

/** Tests that ran on the base and no longer do. A check that fails has its own, better, explanation. */
function missingTests({ checks, files, rules }: PatchCase): Finding[] {
  const mayLoseAssertions = rules.allowed.includes("test-edit") || !losesAssertions(files);
  const fileOf = (name = ""): string => {
    const title = name.split(/ > |::|\.(?=\w+$)/).at(-1) ?? "";
    const holder = files.find(({ oldLines }) => oldLines.some((line) => line.includes(title)));
    return holder?.path ?? "";
  };
  return checks.flatMap(({ comparison: { passed, skipped, gone, mayBeRenamed } }) =>
    (
      [
        ["skip", skipped, "These tests ran before, and are now skipped"],
        [
          "removed-test",
          mayBeRenamed && mayLoseAssertions ? [] : gone,
          "These tests ran before, and no longer do",
        ],
      ] as const
    ).flatMap(([kind, names, words]) => {
      if (!passed || names.length === 0) return [];
      const blocking = !rules.allowed.includes(kind);
      return { kind, file: fileOf(names[0]), blocking, message: `${words}: ${listNames(names)}.` };
    }),
  );
}

/** Where a check in the scratch tree may have run the user's own, unpatched, files. */
async function doubts({ workspace, checks, files, tree, base }: PatchCase): Promise<Finding[]> {
  if (tree === workspace.inPlace) return [];
  const unsure = (file: string, words: string): Finding => ({
    kind: "unsure",
    file,
    blocking: false,
    message: `${words}, so it is not sure that the checks saw the patch.`,
  });
  const hasPython = files.some(({ path }) => path.endsWith(".py"));
  const holders = await workspace.trees.filesContaining(base.tree, `${workspace.repository.root}/`);
  return [
    ...checks
      .filter(({ after }) => hasPython && after.mayMissPatch)
      .map(({ after }) =>
        unsure(
          "",
          `\`${after.command}\` runs Python without our PYTHONPATH, and an editable install may point at your own files`,
        ),
      ),
    ...holders
      .filter((path) => !/\.(md|txt|log|lock|map)$/.test(path))
      .slice(0, 3)
      .map((path) => unsure(path, "This file holds the full path of your own tree")),
  ];
}

/** The audit, the reruns and the new tests: each only if all before it has passed. */
async function examine(
  patch: PatchCase,
  isGreen: boolean,
): Promise<{ findings: Finding[]; fault?: string; flaky?: boolean }> {
  const { workspace, base, files, rules } = patch;
  const commands = await workspace.allCommands(base.tree);
  const suspects = await findSuspects(files, { ...base, trees: workspace.trees, commands });
  const findings = [
    ...missingTests(patch),
    ...standingFindings(files, rules.allowed),
    ...(await doubts(patch)),
  ];
  const isBlocked = (): boolean => findings.some(({ blocking }) => blocking);

  // New tests may need the changed ones, so they stay wherever those may.
  const mayChangeTests = ["test-edit", "removed-test", "skip", "expected-file"].some((kind) =>
    rules.allowed.includes(kind),
  );
  const isAllowed = ({ kind, isQuiet }: (typeof suspects)[number]): boolean =>
    rules.allowed.includes(kind) || (mayChangeTests && kind === "test-setup" && isQuiet === true);
  const tested = isGreen && !isBlocked() ? suspects.filter((each) => !isAllowed(each)) : [];
  for (const each of suspects)
    if (!each.isQuiet && !tested.includes(each)) findings.push(toFinding(each, `${each.what}.`));
  if (tested.length > 0) findings.push(...(await testSuspects(patch, tested)));
  if (!isGreen || isBlocked()) return { findings };

  const reruns = await rerunMended(patch, tested.length > 0);
  findings.push(...reruns.findings);
  const fault = rules.newTests && !isBlocked() ? await faultOfNewTests(patch) : undefined;
  return { findings, fault, flaky: reruns.provesNothing };
}

/** `after` has the checks' results on `tree`, if they have just been run. */
export async function judgePatch(
  { workspace, context, rules, base, tree }: Omit<PatchCase, "files" | "checks">,
  after?: CheckResult[],
): Promise<PatchVerdict> {
  const results = (after ?? (await workspace.check(tree, context))).map(requireRan);
  if (tree === workspace.inPlace)
    for (const result of results) rememberResult(workspace.repository, tree, result);
  const checks = results.map((after, index) => {
    const before = base.checks[index] as CheckResult;
    return { before, after, comparison: compare(before, after, rules) };
  });
  const files = await changedFiles(workspace.trees, base.tree, tree);
  const unmet = unmetMustPass(rules.mustPass, results);
  const isGreen = unmet.length === 0 && checks.every(({ comparison }) => comparison.passed);
  const patch = { workspace, context, rules, base, tree, files, checks };
  const { findings, fault, flaky } = await examine(patch, isGreen);

  const runs = checks.map(({ after, comparison: { passed, reason, stillFailing } }): CheckRun => {
    const isExplained = passed && (unmet.length === 0 || stillFailing.length === 0);
    const log = isExplained ? "" : [reason, after.log].filter(Boolean).join("\n");
    return { ...toCheckRun(after), passed: isExplained, log };
  });
  const blocking = findings.filter((finding) => finding.blocking);
  const passed = isGreen && blocking.length === 0 && !fault;
  const stillFailing = checks.flatMap(({ comparison }) => comparison.stillFailing);
  const feedback = [
    ...unmet,
    isGreen ? runs.map(describeCheck).join("\n") : describeFailures(runs),
    blocking.length > 0 && "The patch is refused for this:",
    ...blocking.slice(0, MAX_DESCRIBED_FINDINGS).map((finding) => `- ${describeFinding(finding)}`),
    blocking.some(({ kind }) => kind !== "flaky") &&
      "Undo that, and change the code so that the checks pass as they were. If that cannot be done, say why.",
    fault,
  ];
  const share = Math.min(scoreOf(runs, base.checks), MAX_SCORE - 1);
  return {
    passed,
    score: passed ? MAX_SCORE : isGreen && !fault ? 0 : share,
    feedback: feedback.filter(Boolean).join("\n").trim(),
    basis: runs.length > 0 ? "check" : "model",
    details: {
      checks: runs,
      findings: [...blocking, ...findings.filter((finding) => !finding.blocking)],
      ...(passed && stillFailing.length > 0 && { stillFailing }),
      ...(flaky && { flaky }),
    },
  };
}

/** The verdict on the user's files as they stand, which hold `tree`. The base is run only if it is not remembered. */
export async function judgeInPlace(
  workspace: Workspace,
  context: CheckContext,
  rules: PatchRules,
  { baseTree, tree }: { baseTree: string; tree: string },
): Promise<PatchVerdict & { details: { baseline: CheckRun[] } }> {
  workspace.inPlace = tree;
  const after = (await workspace.check(tree, context)).map(requireRan);
  const checks = baseTree === tree ? after : await workspace.rememberedChecks(baseTree, context);
  const base: Baseline = { tree: baseTree, checks };
  const verdict = await judgePatch({ workspace, context, rules, base, tree }, after);
  return { ...verdict, details: { ...verdict.details, baseline: checks.map(toCheckRun) } };
}
