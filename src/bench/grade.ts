import { hasCode, ReflexionError, usageError } from "../core/errors.js";
import { checkFields } from "../core/rules.js";
import { plural } from "../core/text.js";
import type { Language, LanguageName, Runner } from "../jobs/code/language.js";
import { loadLanguage } from "../jobs/code/languages.js";
import { limitsOf } from "../jobs/code/sandbox-options.js";
import { assemble, closed, stubOf } from "../jobs/code/source.js";
import type { Isolation } from "../sandbox/isolation.js";
import { usableCores } from "../system/cores.js";
import { inParallel } from "../system/parallel.js";
import {
  type CodeDataset,
  type CodeFormat,
  type CodeProblem,
  readCodeDataset,
} from "./code-datasets.js";
import { GRADE_OPTIONS, type GradeOptions } from "./options.js";
import { readSamples, type Sample } from "./samples.js";

const USUAL_KS = [1, 5, 10, 100];

type Toolchain = { language: Language; runner: Runner };

export interface Grades {
  /** Samples, and those that passed. */
  total: number;
  passed: number;
  /** Over the problems that have samples, for each k that all of them have enough samples for. */
  passAtK: Record<number, number>;
  format: CodeFormat;
  /** The dataset's problems, and those of them that have samples. */
  problems: number;
  attempted: number;
  sandbox: Isolation;
  caveat?: string;
  /** In the samples' order. */
  results: { taskId: string | number; passed: boolean; detail: string }[];
}

/** The chance that k of n samples, of which `correct` pass, hold a pass (Chen et al. 2021). */
export function passAtK(n: number, correct: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, n - correct - drawn) / (n - drawn);
  return 1 - allFail;
}

function sourceOf(
  sample: Sample,
  { prompt, continues, lang }: CodeProblem,
  language: Language,
): string {
  const code = "solution" in sample ? sample.solution : sample.completion;
  if (!continues) return code;
  if (lang === "python") {
    // Several datasets' prompts use typing's names without importing them.
    const program = "solution" in sample ? `${prompt}\n${code}` : prompt + code;
    const future = /^from __future__ .*$/m.exec(program)?.[0] ?? "";
    return `${future}\nfrom typing import *\n${program.replace(future, "")}`;
  }
  return "solution" in sample
    ? assemble(code, stubOf(prompt, language), language)
    : closed(prompt + code, language);
}

/**
 * Runs each sample against its problem's tests, in a sandbox. Either argument may be a path. Throws
 * `unjudged` if a toolchain is missing, as a score would then be false.
 */
export async function grade(
  dataset: string | CodeDataset,
  samples: string | readonly Sample[],
  options: GradeOptions = {},
): Promise<Grades> {
  checkFields(options, GRADE_OPTIONS);
  const {
    sandbox = GRADE_OPTIONS.sandbox.default,
    concurrency = usableCores(),
    signal = new AbortController().signal,
  } = options;
  const { format, problems, caveat } =
    typeof dataset === "string" ? await readCodeDataset(dataset) : dataset;
  const given: readonly (Sample & { where?: string })[] =
    typeof samples === "string" ? await readSamples(samples) : samples;
  const byId = new Map(problems.map((problem) => [problem.id, problem]));
  const work = given.map((sample, index) => {
    const problem =
      byId.get(`${sample.task_id}`) ?? byId.get(`${sample.task_id}`.replace(/^mbpp\//i, ""));
    if (problem) return { sample, problem };
    const where = sample.where ?? `Sample ${index + 1}`;
    throw usageError(
      `${where} is for ${sample.task_id}, which the dataset lacks. Its ids look like ${problems[0]?.id}.`,
    );
  });
  if (work.length === 0) throw usageError("There are no samples to grade.");

  const tools = new Map<LanguageName, Toolchain>();
  for (const lang of new Set(work.map(({ problem }) => problem.lang))) {
    const language = await loadLanguage(lang);
    tools.set(lang, { language, runner: await language.runner(sandbox, limitsOf(options)) });
  }

  const results: Grades["results"] = [];
  const tallies = new Map<string, { n: number; correct: number }>();
  let done = 0;
  await inParallel(work, concurrency, async ({ sample, problem }, index) => {
    const { language, runner } = tools.get(problem.lang) as Toolchain;
    const { tests, entry } = problem;
    const job = { source: sourceOf(sample, problem, language), tests, entry };
    const { ok, total, failures } = await runner.test(job, signal).catch((error: unknown) => {
      throw hasCode(error, "unjudged")
        ? new ReflexionError("unjudged", `${problem.id}: ${error.message}`)
        : error;
    });
    const detail = failures[0] ?? `Passed ${plural(total, "test")}.`;
    results[index] = { taskId: sample.task_id, passed: ok, detail };
    const { n = 0, correct = 0 } = tallies.get(problem.id) ?? {};
    tallies.set(problem.id, { n: n + 1, correct: correct + Number(ok) });
    options.onProgress?.(++done, work.length);
  });

  const counts = [...tallies.values()];
  const fewest = counts.reduce((least, { n }) => Math.min(least, n), Number.POSITIVE_INFINITY);
  const ks = [...USUAL_KS.filter((k) => k < fewest), fewest];
  const meanAt = (k: number): number =>
    counts.reduce((sum, { n, correct }) => sum + passAtK(n, correct, k), 0) / counts.length;
  return {
    total: results.length,
    passed: results.filter(({ passed }) => passed).length,
    passAtK: Object.fromEntries(ks.map((k) => [k, meanAt(k)])),
    format,
    problems: problems.length,
    attempted: counts.length,
    sandbox: [...tools.values()][0]?.runner.isolation as Isolation,
    caveat,
    results,
  };
}
