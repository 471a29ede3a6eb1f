import type { Tools } from "../../agents/tools.js";
import { points } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import { NODE_HOST } from "../../host.js";
import { learn as runLearn } from "../../learn/learn.js";
import { LEARN_OPTIONS, type LearnOptions } from "../../learn/options.js";
import type { LearnReport } from "../../learn/report.js";
import { formatUsage } from "../../present/words.js";
import type { Store } from "../../store/store.js";
import { printable } from "../../system/terminal.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { optionsFrom } from "../flag.js";
import { readInputs } from "../inputs.js";
import { interruptible } from "../interrupt.js";
import { chooseModel } from "../invocation.js";
import { headedTable, paletteFor, printJson, printStyled } from "../print.js";
import { agentOf, usingTools } from "../roles.js";
import { withStore } from "../stores.js";
import { Tally } from "../tally.js";

export async function learn(input: CommandInput): Promise<number> {
  const {
    args: [path],
    flags,
  } = input;
  const inputs = await readInputs(input);
  const options = optionsFrom<LearnOptions<unknown>>(LEARN_OPTIONS, flags, inputs);

  const work = async (store: Store): Promise<number> => {
    const model = await chooseModel(store, flags);
    const tally = new Tally(flags.quiet);
    const run = (signal: AbortSignal, tools?: Tools): Promise<LearnReport> =>
      runLearn<unknown>(path ?? { journal: store }, {
        ...options,
        actor: agentOf(flags, inputs, tools),
        onProgress: (progress) => tally.show(progress, ` · ${progress.stage}`),
        onNotice: NODE_HOST.warn,
        model,
        store,
        signal,
      });
    const report = await usingTools(flags, (tools) =>
      interruptible((signal) => run(signal, tools)),
    ).finally(() => tally.close());
    if (flags.json) printJson(report);
    else printStyled(describe(report));
    if (!report.stopReason) return EXIT.passed;
    return report.stopReason === "aborted" ? EXIT.interrupted : EXIT.failed;
  };
  return withStore(flags, work, true);
}

function describe(report: LearnReport): string[] {
  const { bold, dim } = paletteFor(process.stdout);
  const { learnId, training, heldOut, baseline, candidates, learned, judgedBy, stopReason } =
    report;
  const rows = [
    ["MEMORY", `PASSED OF ${heldOut}`, "GAIN IN POINTS", "P", "TOKENS A TASK"],
    ["in use", `${baseline?.passes}`, "", "", `${baseline?.tokens}`],
    ...candidates.map(({ name, passes, gain, p, tokens }) => [
      name,
      `${passes}`,
      points(gain),
      p < 0.001 ? "<0.001" : p.toFixed(3),
      `${tokens}`,
    ]),
    ...(report.memoryAlone === undefined
      ? []
      : [["examples, no model", `${report.memoryAlone}`, "", "", "0"]]),
  ];
  const tried = [
    ...(learned.examples > 0
      ? [`Examples: ${learned.examples}${learned.embedder ? ", matched by meaning" : ""}`]
      : []),
    ...(learned.sure === undefined
      ? []
      : [
          `Memory answers with no model ${learned.sure > 0 ? "when it is sure" : "unless a task is unlike its examples"}.`,
        ]),
    ...learned.lessons.map((text) => `Lesson: ${text}`),
    ...(learned.instruction ? [`Instruction: ${learned.instruction}`] : []),
  ];
  return [
    dim(
      `${learnId} · ${plural(training, "training task")}, ${heldOut} held out · ${formatUsage(report.usage)}`,
    ),
    ...(judgedBy === "answers"
      ? [
          "The checks also pass other tasks' answers, so an output counts only if it equals its answer.",
        ]
      : []),
    ...tried.map(printable),
    ...(candidates.length > 0 ? ["", ...headedTable(rows)] : []),
    "",
    bold(printable(report.message)),
    ...(stopReason
      ? [
          `The same command goes on from here${stopReason === "budget" ? ", with a larger budget" : ""}.`,
        ]
      : []),
  ];
}
