// `review` with no id: what waits, many decisions at once, and the report.
import { reviewRows } from "../../batch/review-rows.js";
import { percent } from "../../confidence/wording.js";
import { isRecord } from "../../core/codec.js";
import { asText, plural, shellWord } from "../../core/text.js";
import { formatDate, formatShare } from "../../present/words.js";
import { type WaitingTask, waiting } from "../../review/list.js";
import { type Period, type ReviewReport, reviewReport } from "../../review/report.js";
import type { Store } from "../../store/store.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { report } from "../memory-actions.js";
import {
  headedTable,
  oneLine,
  paletteFor,
  print,
  printError,
  printJson,
  printStyled,
} from "../print.js";
import { ResultsFile, spread } from "../results-file.js";

const NOTHING = "Nothing waits for a review.";

/** The columns to fill in stand next to the draft. */
async function writeSheet(file: ResultsFile, tasks: readonly WaitingTask[]): Promise<void> {
  for (const { task, output, confidence, why, runId, trial, call, program } of tasks) {
    const fields = isRecord(output) ? Object.keys(output) : [];
    file.add(
      spread("task", task),
      spread("output", output),
      { accept: "" },
      Object.fromEntries(fields.map((name) => [`answer.${name}`, ""])),
      { answer: "", reject: "" },
      { confidence: confidence && Number(confidence.toFixed(3)), why, ...(program && { program }) },
      { runId, trial, ...(call && { call }) },
    );
  }
  await file.write();
}

export async function list({ flags, typed }: CommandInput, store: Store): Promise<number> {
  const { scope, program, batch: batchId, limit, json } = flags;
  const file = typed.out ? new ResultsFile(typed.out, "") : undefined;
  const tasks = await waiting({ store, scope, program, batchId, limit });
  if (file && tasks.length > 0) await writeSheet(file, tasks);
  if (json) printJson(tasks);
  else if (tasks.length === 0) print(NOTHING);
  else if (typed.out)
    print(
      `Wrote ${plural(tasks.length, "task")}. In each row put an x under accept, or the right output under answer. Then: reflexion review --from ${shellWord(typed.out)}`,
    );
  else
    printStyled(
      headedTable([
        ["RUN", "CONFIDENCE", "OUTPUT", "TASK"],
        ...tasks.map(({ runId, confidence, output, task }) => [
          oneLine(runId, 200),
          confidence === undefined ? "" : percent(confidence),
          oneLine(asText(output ?? ""), 30),
          oneLine(asText(task), 60),
        ]),
      ]),
    );
  return EXIT.passed;
}

export async function from({ flags }: CommandInput, store: Store): Promise<number> {
  const { from: path = "", scope, program } = flags;
  const done = await reviewRows(path, { store, scope, program });
  for (const problem of done.problems) printError(problem);
  const counts = (["accepted", "corrected", "rejected", "skipped"] as const).map(
    (name) => `${done[name]} ${name}`,
  );
  const standings = await reviewReport({ store, scope, program });
  const lines = [
    [...counts, ...(done.problems.length > 0 ? [`${done.problems.length} not taken`] : [])].join(
      " · ",
    ),
    done.toResume > 0 &&
      `${plural(done.toResume, "run")} will go on when resumed, or when the batch is run again.`,
    standings.length === 1 && standings[0]?.message,
  ];
  report(flags, done, lines.filter(Boolean).join("\n"));
  return done.problems.length > 0 ? EXIT.usage : EXIT.passed;
}

function cellsOf({ tasks, noPerson, noCall, audits, auditedError, tokens, usd }: Period): string[] {
  const [value, low, high] = auditedError
    ? [auditedError.value, auditedError.low, auditedError.high].map(formatShare)
    : [];
  const cost = usd ? ` · $${(usd / tasks).toPrecision(2)}` : "";
  return [
    tasks.toLocaleString("en-US"),
    formatShare(noPerson),
    formatShare(noCall),
    value ? `${value} of ${audits} (${low} to ${high})` : "",
    `${plural(Math.round(tokens / tasks), "token")}${cost}`,
  ];
}

function describe({ scope, program, message, total, periods }: ReviewReport): string[] {
  const { bold, cyan } = paletteFor(process.stdout);
  return [
    cyan(oneLine([program ?? [], `scope ${scope}`].flat().join(" · "), 200)),
    ...headedTable([
      ["FROM", "TASKS", "NO PERSON", "NO CALL", "AUDITED ERROR (95% INTERVAL)", "COST OF A TASK"],
      ...periods.map((period) => [formatDate(period.from), ...cellsOf(period)]),
      ...(periods.length > 1 ? [["in all", ...cellsOf(total)]] : []),
    ]),
    bold(message),
    "",
  ];
}

export async function overview({ flags }: CommandInput, store: Store): Promise<number> {
  const { scope, program } = flags;
  const reports = await reviewReport({ store, scope, program });
  if (flags.json) printJson(reports);
  else {
    const hasWaiting = (await waiting({ store, scope, program, limit: 1 })).length > 0;
    const count = reports.reduce((all, each) => all + each.waiting, 0);
    const next = `Waiting for a review${count > 0 ? `: ${plural(count, "task")}` : ""}. See them with \`reflexion view\`, or \`reflexion review --list --out review.csv\`.`;
    printStyled([...reports.flatMap(describe), hasWaiting ? next : NOTHING]);
  }
  return EXIT.passed;
}
