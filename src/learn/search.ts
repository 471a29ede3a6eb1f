import type { WithDefaults } from "../core/options.js";
import type { Result } from "../core/result.js";
import { learnedIn } from "../memory/file.js";
import type { MemoryLine } from "../memory/lines.js";
import { CAPS } from "../memory/options.js";
import { describeTask } from "../prompts/chat.js";
import { type Change, differs, type Try } from "../tasks/changes.js";
import { memoryAnswers } from "../tasks/memory-alone.js";
import { scoreFields, truthOf, WHOLE } from "../tasks/score.js";
import { provenLessons, worded } from "./advice.js";
import { answeringFor, isWorthAsking, rightOf } from "./answering.js";
import { type Candidate, choose, compare, passesIn, scoreOf } from "./choice.js";
import type { LEARN_OPTIONS, LearnOptions } from "./options.js";
import type { LearnReport } from "./report.js";
import { standingCount } from "./standing.js";
import type { LearnTask, Split } from "./tasks.js";
import { canChecksDecide, exampleOf, firstTrials, type Lab, train } from "./training.js";

/** An example that has to be found costs a run, so by default the search for them ends here. */
const MOST_SOLVED = 500;

function changesOf(
  tasks: readonly LearnTask[],
  baseline: readonly Result<unknown>[],
  results: readonly Result<unknown>[],
  { compare }: LearnOptions<unknown>,
): Change[] {
  return tasks.flatMap((row, at) => {
    const { id, task, answer } = row;
    const [before, after] = [baseline[at], results[at]].map((result): Try => {
      const { runId, status, output } = result as Result<unknown>;
      const fields = answer === undefined ? [] : scoreFields(output, answer, row, compare);
      const wrongFields = fields.flatMap(({ name, right }) =>
        right || name === WHOLE ? [] : name,
      );
      return { runId, right: status === "passed", output, wrongFields };
    }) as [Try, Try];
    return differs(before, after) ? { id, task: describeTask(task), answer, before, after } : [];
  });
}

/** Trains, tries each candidate on the held-out tasks and fills in `report`. Gives the lines to write. */
export async function search(
  given: Omit<Lab, "checksDecide">,
  { training, heldOut, setAside }: Split,
  settings: WithDefaults<LearnOptions<unknown>, typeof LEARN_OPTIONS> & { standingTokens?: number },
  report: LearnReport,
): Promise<MemoryLine[] | undefined> {
  const { methods, embedder, cap = CAPS.examples } = settings;
  const lab = { ...given, checksDecide: await canChecksDecide(given.runner, training) };
  if (training.some(({ answer, visible, truth }) => answer !== undefined && visible && !truth))
    report.judgedBy = lab.checksDecide ? "checks" : "answers";
  const { examples, corrections } = await train(lab, training, {
    examples: methods.includes("examples") ? cap : 0,
    solved: settings.cap ?? MOST_SOLVED,
    corrections: methods.some((each) => each !== "examples"),
  });
  const parts = {
    examples,
    lessons: methods.includes("lessons") ? await provenLessons(lab, corrections, settings) : [],
    instruction: methods.includes("instruction")
      ? await worded("instruction", lab, corrections, settings)
      : [],
  };
  const all = Object.values(parts).flat();
  const { lessons, instruction = null } = learnedIn(all, {});
  report.learned = {
    examples: examples.length,
    lessons: lessons.map(({ text }) => text),
    instruction,
  };
  const memories = new Map(
    Object.entries(parts).filter(([, lines]) => lines.length > 0) as [
      Candidate["name"],
      MemoryLine[],
    ][],
  );
  if (memories.size === 0) return undefined;
  if (memories.size > 1) memories.set("union", all);

  const answering = await answeringFor(lab, training, examples, settings);
  let { sure } = answering;
  const named = typeof embedder === "string" && embedder !== "none" ? embedder : answering.embedder;
  const withSettings = (lines: MemoryLine[]): MemoryLine[] => {
    if (!lines.some(({ kind }) => kind === "example")) return lines;
    const standing = standingCount(lines, settings.standingTokens);
    return [
      { kind: "settings", examples: settings.examples, standing, embedder: named, sure },
      ...lines,
    ];
  };
  const tryOut = (name: string, words: string, lines: MemoryLine[]): Promise<Result<unknown>[]> =>
    firstTrials(lab, { name, words: `Held-out tasks with ${words}` }, heldOut, withSettings(lines));
  const baseline = await tryOut("none", "the memory in use", []);
  report.baseline = scoreOf(baseline);
  const results = new Map<Candidate["name"], Result<unknown>[]>();
  for (const [name, lines] of memories) results.set(name, await tryOut(name, name, lines));
  report.candidates = compare(baseline, results).map((candidate) => ({
    ...candidate,
    changes: changesOf(heldOut, baseline, results.get(candidate.name) ?? [], settings),
  }));
  const chosen = choose(report.candidates);
  report.chosen = chosen?.name ?? null;
  const isAnswered = examples.length > 0 && heldOut.every((task) => truthOf(task) !== undefined);
  const alone = isAnswered
    ? await memoryAnswers(lab.memoryWith(withSettings(examples)), heldOut, settings)
    : undefined;
  if (alone) report.memoryAlone = rightOf(alone.answers);
  Object.assign(report.learned, { sure, embedder: named });
  if (!chosen) return undefined;

  const lines = memories.get(chosen.name) as MemoryLine[];
  if (!lines.some(({ kind }) => kind === "example")) return lines;
  const passed = results.get(chosen.name) ?? [];
  if (sure !== undefined && alone) {
    // Few of the held-out tasks reach the model, too few to tell whether it does better than memory.
    const { doubted } = answering;
    const stage = { name: "doubted", words: "Tasks that memory is unsure of" };
    const tasks = doubted.map(({ task }) => task);
    const asked = await firstTrials(lab, stage, tasks, withSettings(lines), true);
    if (!isWorthAsking(passesIn([...passed, ...asked]), [...alone.answers, ...doubted])) sure = 0;
    report.learned.sure = sure;
  }
  // The choice is made, so the held-out tasks' right outputs may now serve too.
  const more = [...heldOut, ...setAside].flatMap((task, at) => exampleOf(lab, task, passed[at]));
  return withSettings([...lines, ...more.slice(0, cap - examples.length)]);
}
