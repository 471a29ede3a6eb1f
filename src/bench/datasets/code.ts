import { hasCode } from "../../core/errors.js";
import { NODE_HOST } from "../../host.js";
import { selfTestsIn } from "../../jobs/code/evidence.js";
import { codeJob } from "../../jobs/registry.js";
import { runJob } from "../../run/run-job.js";
import type { CodeDataset } from "../code-datasets.js";
import { grade } from "../grade.js";
import type { DatasetOptions } from "../options.js";
import type { BenchTask, Dataset } from "./dataset.js";

export function codeDataset(
  { format, problems, caveat }: CodeDataset,
  options: DatasetOptions,
): Dataset {
  const { oracle, sandbox, memoryMb } = options;
  const tasks = problems.map((problem): BenchTask => {
    const { id, prompt, lang } = problem;
    const tests = oracle ? problem.tests : problem.visibleTests;
    const truth: BenchTask["truth"] = async (output, signal) => {
      const samples = [{ task_id: id, solution: output as string }];
      const alone = { format, problems: [problem] };
      try {
        const { passed } = await grade(alone, samples, { sandbox, memoryMb, signal });
        return { correct: passed === 1 };
      } catch (error) {
        if (hasCode(error, "unjudged")) return { correct: null };
        throw error;
      }
    };
    return {
      id,
      content: [prompt, lang, tests],
      run(shared, first) {
        const selfTests = first ? selfTestsIn(first) : options.selfTests;
        const own = {
          lang,
          tests,
          selfTests,
          sandbox,
          memoryMb,
          mayBeUntested: true,
          typeCheck: false,
        };
        return runJob(codeJob, prompt, { ...shared, ...own }, NODE_HOST);
      },
      truth: format === "LeetcodeHard" ? undefined : truth,
    };
  });
  const visible = { MBPP: "each problem's first test", LeetcodeHard: "the visible tests" }[
    format as string
  ];
  return {
    format,
    tasks,
    visible: visible ?? "the prompt's examples, or else self-tests",
    solvedBy: format === "LeetcodeHard" ? "the same" : "the hidden tests",
    caveat,
  };
}
