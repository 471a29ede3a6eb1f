// What a turn teaches, with no model: the failure, and the change that mended it.
import type { Lesson } from "../core/lessons.js";
import type { Context, Memory, Outcome } from "../core/roles.js";
import { clip } from "../core/text.js";
import { describeFinding } from "../gate/findings.js";
import type { FixReport } from "../gate/result.js";
import { lessonBook } from "../memory/lessons/book.js";
import { newLesson, patternExcerpt, taskExcerpt, tidy } from "../memory/lessons/lesson.js";
import { scopedLessons } from "../memory/lessons/scoped-lessons.js";
import { looksInjected } from "../memory/lessons/screening.js";
import { openMemory } from "../memory/memory.js";
import { lessonSettings } from "../memory/options.js";
import type { CheckRun } from "../repo/checks.js";
import { faultLines } from "../repo/runners/test-log.js";
import { listNames } from "../repo/runners/test-names.js";
import type { Trees } from "../repo/trees.js";
import type { PatchState } from "../repo/workspace.js";
import type { Store } from "../store/store.js";
import { redact } from "../system/secrets.js";
import type { Turn } from "./turn.js";

/** A longer change would be cut, or would be mostly other work. Its files are named instead. */
const MAX_CHANGE_CHARS = 400;
const MAX_FAILURE_CHARS = 250;

interface Failure {
  /** In a few words. */
  what: string;
  /** What a later failure is matched with. */
  pattern: string;
  /** The files when it failed. */
  tree: string;
}

/** Without the runner's own words, which every failure has. */
const faultsIn = (log: string): string => faultLines(log).join("\n");

function failureIn(checks: readonly CheckRun[], tree: string): Failure | undefined {
  const [check] = checks;
  if (!check) return undefined;
  const names = listNames(check.failedTests ?? [], 3);
  const [, error] = /^.*?(\w*error\b.*\w.*)/im.exec(check.log) ?? [];
  const what = `\`${check.command}\` failed${names && ` in ${names}`}${error ? ` (${error})` : ""}`;
  return { what, pattern: faultsIn(check.log), tree };
}

/** The last failure of a check in the turn, or else one from before it; undefined if none turned green. */
function mendedFailure({ trials }: Outcome<string>, baseTree: string): Failure | undefined {
  const reports = trials.map(({ verdict, state }) => ({
    ...((verdict.status !== "unjudged" && verdict.details) as Partial<FixReport>),
    tree: (state as PatchState).tree,
  }));
  const last = reports.pop();
  // To undo the work mends nothing. A test may also turn green by chance, or by expecting something else.
  const isHollow = last?.findings?.some(({ kind }) =>
    /^(flaky|test-edit|expected-file)$/.test(kind),
  );
  if (!last || last.tree === baseTree || isHollow) return undefined;
  const stillFailing = new Set(last.stillFailing);
  const mendedOf = (runs: CheckRun[] = []): CheckRun[] =>
    runs.flatMap((run) => {
      const failedTests = run.failedTests?.filter((name) => !stillFailing.has(name));
      const isMended = failedTests ? failedTests.length > 0 : !stillFailing.has(run.command);
      return !run.passed && isMended ? { ...run, failedTests } : [];
    });
  // What failed in the very files that now pass was mended outside them.
  if (reports.some(({ tree }) => tree === last.tree)) return undefined;
  for (const { checks, tree } of reports.toReversed()) {
    const failure = failureIn(mendedOf(checks), tree);
    if (failure) return failure;
  }
  const refused = reports.findLast(({ findings }) => findings?.[0]?.blocking);
  const finding = refused?.findings?.[0];
  if (!refused || !finding) return failureIn(mendedOf(last.baseline), baseTree);
  const pattern = describeFinding(finding);
  return { what: `the changes were refused (${pattern})`, pattern, tree: refused.tree };
}

async function describeChange(trees: Trees, from: string, to: string): Promise<string> {
  const diff = `${await trees.diff(from, to, ["--unified=0"])}`;
  const lines = diff.split("\n").flatMap((line) => {
    if (line.startsWith("diff --git ")) return `in ${line.replace(/.* "?b\//, "")}`;
    const [, mark, text] = /^(?!--- |\+\+\+ )([-+])\s*(\S.*)/.exec(line) ?? [];
    return text ? `${mark === "+" ? "adding" : "removing"} \`${text.trim()}\`` : [];
  });
  const whole = lines.join(", ");
  if (whole.length <= MAX_CHANGE_CHARS) return whole;
  const files = (await trees.changes(from, to)).map(({ path }) => path);
  return clip(`changes to ${listNames(files, 5)}`, MAX_CHANGE_CHARS);
}

export async function turnMemory(
  store: Store,
  turn: Turn,
  trees: Trees,
  baseTree: string,
): Promise<Memory<string> | false> {
  const { lessons: given } = turn.settings;
  if (!given) return false;
  const { scope = store.inRepository ? undefined : trees.repository.scope } = given;
  // The agent has seen what was recalled, so none can be withheld; and a patch is no example.
  const options = { ...given, scope, withhold: 0, examples: 0 };
  const settings = lessonSettings(options);
  const builtIn = await openMemory(store, options);

  const keepLesson = async (outcome: Outcome<string>, context: Context): Promise<Lesson[]> => {
    const pass = outcome.trials.find(({ verdict }) => verdict.status === "passed");
    const failure = pass && mendedFailure(outcome, baseTree);
    if (!failure) return [];
    const { runId } = context;
    const worded = (await lessonBook(store).list()).filter(
      (lesson) => lesson.runId === runId && lesson.status === "candidate",
    );
    // They are kept again below, in this scope and with the failure that they answer.
    for (const { id, scope } of worded) await lessonBook(store, { scope }).remove(id);
    const change = await describeChange(trees, failure.tree, (pass.state as PatchState).tree);
    const plain = `Once ${clip(failure.what, MAX_FAILURE_CHARS)}. What mended it: ${change}.`;
    const kept: Lesson[] = [];
    for (const text of worded.length > 0
      ? worded.map((each) => each.text)
      : [tidy(redact(plain))]) {
      const lesson = newLesson({
        scope: settings.scope,
        text,
        pattern: patternExcerpt(failure.pattern),
        task: taskExcerpt(outcome.task),
        status: looksInjected(text) ? "candidate" : "active",
        source: "run",
        runId,
      });
      const { kept: stored } = await scopedLessons(store, settings).keep(lesson, context);
      if (stored?.status === "active") kept.push({ id: stored.id, text: stored.text });
    }
    return kept;
  };

  return {
    scope: builtIn.scope,
    recall: ({ feedback, ...query }, context) =>
      feedback === undefined
        ? turn.lessons
        : builtIn.recall({ ...query, feedback: faultsIn(feedback) }, context),
    async learn(outcome, context) {
      await builtIn.learn?.(outcome, context);
      return keepLesson(outcome, context);
    },
  };
}
