import type { Tools } from "../../agents/tools.js";
import { tokensOf } from "../../core/budget.js";
import { asText, plural } from "../../core/text.js";
import { scoreRows } from "../../eval/eval.js";
import { EVAL_OPTIONS } from "../../eval/options.js";
import type { Count, EvalReport } from "../../eval/report.js";
import { NODE_HOST } from "../../host.js";
import { formatShare, formatUsage } from "../../present/words.js";
import type { Store } from "../../store/store.js";
import { WHOLE } from "../../tasks/score.js";
import { batchOptionsOf, readSettings, requireChecks } from "../batch-settings.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { optionsFrom } from "../flag.js";
import { interruptible } from "../interrupt.js";
import { chooseModel } from "../invocation.js";
import { headedTable, oneLine, paletteFor, printJson, printStyled } from "../print.js";
import { ResultsFile, spread } from "../results-file.js";
import { usingTools } from "../roles.js";
import { withStore } from "../stores.js";
import { Tally } from "../tally.js";

const SHOWN = 5;

export async function evaluate(input: CommandInput): Promise<number> {
  const { args, flags, typed } = input;
  const [path = ""] = args;
  const results = typed.out ? new ResultsFile(typed.out, path) : undefined;
  const settings = await readSettings(input);
  await requireChecks(flags);
  const tally = new Tally(flags.quiet);
  const score = async (
    store: Store,
    signal: AbortSignal,
    tools?: Tools,
  ): Promise<EvalReport | undefined> =>
    scoreRows(path, {
      ...optionsFrom(EVAL_OPTIONS, flags, settings.inputs),
      ...batchOptionsOf(settings, tools),
      model: await chooseModel(store, flags),
      onProgress: (progress) => tally.show(progress),
      onNotice: NODE_HOST.warn,
      store,
      signal,
    }).catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
  const report = await withStore(
    flags,
    (store) => usingTools(flags, (tools) => interruptible((signal) => score(store, signal, tools))),
    true,
  ).finally(() => tally.close());
  if (!report) return EXIT.interrupted;

  if (flags.json) printJson(report);
  else printStyled(describe(report));
  // A CI log says why the check failed, also where the report goes to a file.
  if (flags.json && !report.passed)
    process.stderr.write(`${[report.message, ...worseRows(report)].join("\n")}\n`);
  for (const { id, task, answer, output, right, wrongFields, status, runId } of report.rows) {
    const wrong = wrongFields.flatMap(({ name }) => (name === WHOLE ? [] : name)).join(", ");
    results?.add({ id }, spread("task", task), spread("answer", answer), spread("output", output), {
      right,
      wrong,
      status,
      runId,
    });
  }
  await results?.write();
  return report.passed ? EXIT.passed : EXIT.failed;
}

const shown = (value: unknown, length = 40): string =>
  value == null ? "(none)" : oneLine(asText(value), length);

function cellsOf({ right, total, share }: Count): string[] {
  if (total === 0) return ["", ""];
  const [value, low, high] = [share.value, share.low, share.high].map(formatShare);
  return [`${right}/${total}`, `${value} (${low} to ${high})`];
}

function rowLines({ rows }: EvalReport, ids: readonly (string | number)[]): string[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => {
    const { task, output, wrongFields = [], runId } = byId.get(id) ?? {};
    const faults = wrongFields.map(
      (field) =>
        `${field.name === WHOLE ? "" : `${shown(field.name)}: `}${shown(field.output)}, not ${shown(field.answer)}`,
    );
    return [
      `  ${shown(id)}  ${shown(task, 90)}`,
      ...(faults.length > 0
        ? faults
        : [`${shown(output)}: reflexion runs show ${shown(runId, 200)}`]
      ).map((line) => `      ${line}`),
    ];
  });
}

const worseRows = (report: EvalReport): string[] =>
  report.baseline?.worse.length
    ? ["Right in the baseline, and wrong now", ...rowLines(report, report.baseline.worse)]
    : [];

function describe(report: EvalReport): string[] {
  const { bold, cyan, dim, red, yellow } = paletteFor(process.stdout);
  const {
    evalId,
    total,
    fields,
    filled,
    confusions,
    worst,
    passes,
    wrongPasses,
    memoryAlone,
    judging,
    remembered,
    usage,
    passed,
    message,
  } = report;
  const section = ([title = "", ...lines]: string[]): string[] =>
    lines.length > 0 ? ["", cyan(title), ...lines] : [];
  const byField = Object.entries(fields).map(([name, count]) => [
    shown(name),
    ...cellsOf(count),
    ...cellsOf(count.filled),
  ]);
  const confused = confusions
    .filter(({ count }) => count > 1)
    .slice(0, SHOWN)
    .map(({ count, field, answer, output }) => [
      `${count}`,
      field === WHOLE ? "" : shown(field),
      shown(answer),
      shown(output),
    ]);
  const tableOf = (heading: string[], rows: string[][]): string[] =>
    rows.length > 0 ? headedTable([heading, ...rows]).map((line) => `  ${line}`.trimEnd()) : [];
  return [
    dim(
      `${oneLine(evalId, 100)} · ${plural(total, "row")} · ${formatUsage(usage)} · ${Math.round(tokensOf(usage) / total)} tokens a row`,
    ),
    ...section([
      "Fields, with 95% intervals",
      ...tableOf(
        ["FIELD", "ALL ROWS", "", "WHERE FILLED", ""],
        byField.length > 0
          ? [...byField, ["together", ...cellsOf(report), ...cellsOf(filled)]]
          : [],
      ),
    ]),
    ...section([
      "Commonest confusions",
      ...tableOf(["TIMES", "FIELD", "ANSWER", "OUTPUT"], confused),
    ]),
    ...section(["Worst rows", ...rowLines(report, worst.slice(0, SHOWN))]),
    ...section(worseRows(report)),
    "",
    ...(wrongPasses > 0
      ? [`${plural(wrongPasses, "wrong output")} passed the critics, of ${passes} that passed.`]
      : []),
    ...(judging
      ? [
          `They failed ${judging.wrongFails} of the ${judging.accepted} drafts that people accepted.`,
          `Always giving the same verdict would agree in ${cellsOf(judging.constant).join(": ")}.`,
        ]
      : []),
    ...(memoryAlone
      ? [`Memory alone, with no model, gets ${cellsOf(memoryAlone).join(": ")}.`]
      : []),
    ...(remembered > 0
      ? [
          yellow(
            `The memory holds ${plural(remembered, "row")} of these with the answer, which flatters the score.`,
          ),
        ]
      : []),
    bold(passed ? message : red(message)),
  ];
}
