// The one verdict on a patch, which `fix`, `gate` and the agents' hooks all give.
import { ReflexionError } from "../../core/errors.js";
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
import { listNames, without } from "../../repo/runners/test-names.js";
import type { Workspace } from "../../repo/workspace.js";
import { assertionsIn } from "../audit/assertions.js";
import { addedLines, type ChangedFile, changedFiles, removedLines } from "../audit/changed-file.js";
import { withoutRenames } from "../audit/renames.js";
import { specialCases } from "../audit/special-cases.js";
import { standingFindings } from "../audit/standing-rules.js";
import { findSuspects } from "../audit/suspects.js";
import { describeFinding, type Finding } from "../findings.js";
import type { PatchCase } from "./case.js";
import { compare, unmetMustPass } from "./compare.js";
import { changesOf, testSuspects, testsOf, toFinding } from "./experiments.js";
import { rerunMended } from "./flaky.js";
import { guttedTests } from "./gutted.js";
import { faultOfNewTests } from "./new-tests.js";
import { linesToWatch, untestedFindings } from "./untested.js";

const MAX_DESCRIBED_FINDINGS = 20;
export const NOT_KNOWN = "It is not known whether anything broke.";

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
  const asserts = (lines: string[]): boolean => assertionsIn(lines).length > 0;
  // Whether their old forms still pass is for an experiment to say.
  const areReplaced = asserts(files.flatMap(addedLines)) || !asserts(files.flatMap(removedLines));
  const byFile = (names: readonly string[]): [string, string[]][] => {
    const held = files.map((file): [string, string[]] => [file.path, testsOf(file, names)]);
    return [
      ...held,
      [
        "",
        without(
          names,
          held.flatMap(([, own]) => own),
        ),
      ],
    ];
  };
  return checks.flatMap(({ comparison: { passed, skipped, gone, mayBeRenamed } }) =>
    (
      [
        ["skip", skipped, "These tests ran before, and are now skipped"],
        [
          "removed-test",
          mayBeRenamed && areReplaced ? [] : gone,
          "These tests ran before, and no longer do",
        ],
      ] as const
    ).flatMap(([kind, names, words]) => {
      const blocking = !rules.allowed.includes(kind);
      return (passed && names.length > 0 ? byFile(names) : []).flatMap(([file, own]) =>
        own.length > 0 ? { kind, file, blocking, message: `${words}: ${listNames(own)}.` } : [],
      );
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
  const { trees } = workspace;
  const unexplained = withoutRenames(files);
  const suspects = await findSuspects(unexplained, { ...base, trees, commands });
  const special = await specialCases(unexplained, { trees, baseTree: base.tree, tree: patch.tree });
  const findings = [
    ...missingTests(patch),
    ...(await standingFindings(files, rules.allowed)),
    ...(rules.allowed.includes("special-case")
      ? special.map((each) => ({ ...each, blocking: false }))
      : special),
    ...(await doubts(patch)),
    ...(rules.preserveApi ? (await import("../public-api.js")).unreadFiles(files) : []),
  ];
  const isBlocked = (): boolean => findings.some(({ blocking }) => blocking);

  // New tests may need the changed ones, so they stay wherever those may.
  const mayChangeTests = ["test-edit", "removed-test", "skip", "expected-file"].some((kind) =>
    rules.allowed.includes(kind),
  );
  const isAllowed = ({ kind, isQuiet }: (typeof suspects)[number]): boolean =>
    rules.allowed.includes(kind) || (mayChangeTests && kind === "test-setup" && isQuiet === true);
  const tested = isGreen && !isBlocked() ? suspects.filter((each) => !isAllowed(each)) : [];
  // Of tests and settings, what no experiment has shown to matter is told only by the lines that changed.
  for (const each of without(suspects, tested))
    if (!each.isQuiet && (changesOf(each) || !each.tests))
      findings.push(toFinding(each, `${each.what}.`));
  if (tested.length > 0) findings.push(...(await testSuspects(patch, tested)));
  if (isGreen && !isBlocked())
    findings.push(...(await guttedTests(patch, suspects, suspects.filter(isAllowed))));
  if (!isGreen || isBlocked()) return { findings };

  const reruns = await rerunMended(patch, tested.length > 0);
  findings.push(...reruns.findings);
  const fault = rules.newTests && !isBlocked() ? await faultOfNewTests(patch) : undefined;
  findings.push(...untestedFindings(patch.checks.map(({ after }) => after)));
  return { findings, fault, flaky: reruns.provesNothing };
}

/** The checks' results on a tree, and how that differs from the base. */
export interface CheckedTree {
  tree: string;
  files: ChangedFile[];
  results: CheckResult[];
}

export async function checkTree(
  workspace: Workspace,
  context: CheckContext,
  baseTree: string,
  tree: string,
): Promise<CheckedTree> {
  const files = await changedFiles(workspace.trees, baseTree, tree);
  const results = await workspace.check(tree, context, { watched: linesToWatch(files) });
  return { tree, files, results };
}

/**
 * `checked` is given if the checks have just been run. Throws `unjudged` for a patch that would
 * pass only if its old failures hide no new one.
 */
export async function judgePatch(
  { workspace, context, rules, base, tree }: Omit<PatchCase, "files" | "checks">,
  checked?: CheckedTree,
): Promise<PatchVerdict> {
  const { files, results } = checked ?? (await checkTree(workspace, context, base.tree, tree));
  const checks = results.map((after, index) => {
    const before = base.checks[index] as CheckResult;
    return { before, after: requireRan(after), comparison: compare(before, after, rules) };
  });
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
  const unknown = checks.flatMap(({ after, comparison: { doubt } }) =>
    doubt ? `\`${after.command}\` fails with the changes and without them, and ${doubt}.` : [],
  );
  if (passed && unknown.length > 0) {
    const words = [NOT_KNOWN, ...unknown];
    throw new ReflexionError("unjudged", [...words, ...findings.map(describeFinding)].join("\n"));
  }
  const stillFailing = checks.flatMap(({ comparison }) => comparison.stillFailing);
  const feedback = [
    ...unmet,
    isGreen ? runs.map(describeCheck).join("\n") : describeFailures(runs),
    blocking.length > 0 && "The changes do not pass, for this:",
    ...blocking.slice(0, MAX_DESCRIBED_FINDINGS).map((finding) => `- ${describeFinding(finding)}`),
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
