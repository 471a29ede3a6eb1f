import type { Critic } from "../../core/roles.js";
import { plural } from "../../core/text.js";
import { bestTrial, type Trial } from "../../core/trial.js";
import { type Basis, MAX_SCORE, type PartialVerdict, unjudged } from "../../core/verdict.js";
import type { Isolation } from "../../sandbox/isolation.js";
import { type CodeSetup, evidenceFor, NOTHING_TO_TEST } from "./evidence.js";
import type { Report } from "./report.js";
import { shadowedFunction } from "./shadowing.js";

const SHOWN_FAILURES = 4;
/** About one self-test in seven is wrong, so it takes this many to dispute or outrank a pass. */
const DECISIVE_SELF_TESTS = 2;

/** Strongest first. */
const RANKS = {
  tests: { basis: "check", noun: "test" },
  examples: { basis: "examples", noun: "example" },
  selfTests: { basis: "self-tests", noun: "self-test" },
} satisfies Record<string, { basis: Basis; noun: string }>;

type Rank = keyof typeof RANKS;

/** A code verdict's `details`. */
export type CodeDetails = { sandbox: Isolation } & Partial<
  Record<Rank, { passed: number; total: number }>
>;

const failedOf = (count?: { passed: number; total: number }): number =>
  count ? count.total - count.passed : 0;

function describe(rank: Rank, report: Report): string {
  const { passed, total, failures } = report;
  const doubt = rank === "selfTests" ? " A model wrote them, so they may be wrong." : "";
  const more =
    failures.length > SHOWN_FAILURES ? [`…and ${failures.length - SHOWN_FAILURES} more.`] : [];
  return [
    `${passed} of ${plural(total, RANKS[rank].noun)} passed.${doubt}`,
    ...failures.slice(0, SHOWN_FAILURES),
    ...more,
  ].join("\n");
}

/** The strongest evidence decides. Weaker evidence can dispute a pass or break a tie, and no more. */
export function testCritic(setup: CodeSetup): Critic<string, string> {
  return async ({ output: source, trials, ...brief }, context) => {
    const { entry, examples, selfTests } = await evidenceFor(brief, setup, context);
    const runner = await setup.runner();
    const shadowed = shadowedFunction({ source, tests: setup.tests ?? "", entry }, setup.language);
    if (shadowed)
      return unjudged(
        `The tests define ${shadowed} themselves, so they would not test the solution. Take that definition out of them.`,
      );
    const files = { tests: setup.tests, examples, selfTests: selfTests.join("\n") };
    const details: CodeDetails = { sandbox: runner.isolation };
    const reports: [Rank, Report][] = [];
    for (const rank of Object.keys(RANKS) as Rank[]) {
      const tests = files[rank];
      if (!tests) continue;
      const report = await runner.test({ source, tests, entry }, context.signal);
      reports.push([rank, report]);
      details[rank] = { passed: report.passed, total: report.total };
      if (report.passed === 0 && reports.length === 1) break; // weaker evidence would add nothing
    }

    const [strongest, ...weaker] = reports;
    if (!strongest)
      return setup.hasOtherCritic
        ? { passed: true, basis: "model", details }
        : unjudged(NOTHING_TO_TEST);
    const [rank, report] = strongest;
    const verdict: PartialVerdict = {
      passed: report.ok,
      score: (MAX_SCORE * report.passed) / report.total,
      basis: RANKS[rank].basis,
      // Each rank outweighs all of the next.
      tiebreak: weaker.reduce(
        (sum, [, each], index) => sum + each.passed / each.total / 1000 ** index,
        0,
      ),
      details,
    };
    if (!report.ok)
      return { ...verdict, feedback: describe(rank, report), issues: report.failures };

    const typeErrors =
      (setup.typeCheck && (await setup.language.typeErrors?.(source, context))) || [];
    if (typeErrors.length > 0) {
      const feedback = [
        "The tests pass, but tsc finds errors.",
        ...typeErrors.slice(0, SHOWN_FAILURES),
      ];
      const failure = { passed: false, score: MAX_SCORE - 1, issues: typeErrors };
      return { ...verdict, ...failure, feedback: feedback.join("\n") };
    }

    const disputes = weaker.filter(([, each]) => !each.ok);
    const feedback = reports.map(([name, each]) => describe(name, each)).join("\n");
    const disputed =
      failedOf(details.examples) > 0 || failedOf(details.selfTests) >= DECISIVE_SELF_TESTS;
    const issues = disputes.flatMap(([, each]) => each.failures);
    const tie = tieWithEarlierPass(bestTrial(trials), details);
    return { ...verdict, feedback, issues, provisional: disputed, ...tie };
  };
}

/** Keeps a pass from outranking an earlier one that it beats by a single self-test. */
function tieWithEarlierPass(
  earlier: Trial<unknown> | undefined,
  details: CodeDetails,
): PartialVerdict | undefined {
  if (earlier?.verdict.status !== "passed") return undefined;
  const before = earlier.verdict.details as CodeDetails;
  if (failedOf(before.examples) !== failedOf(details.examples)) return undefined;
  const lead = failedOf(before.selfTests) - failedOf(details.selfTests);
  return lead < DECISIVE_SELF_TESTS
    ? { provisional: true, tiebreak: earlier.verdict.tiebreak }
    : undefined;
}
