import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { addUsage, NO_USAGE } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import { onlyReads } from "../core/critic-traits.js";
import { ReflexionError, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { type Result, returnedTrial } from "../core/result.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import { plural } from "../core/text.js";
import { isConfirmed } from "../core/verdict.js";
import { NODE_HOST } from "../host.js";
import { asShown, exampleTask, newExample } from "../memory/examples/example.js";
import { formatShare } from "../present/words.js";
import { describeTask } from "../prompts/chat.js";
import { documentsOf } from "../run/brief.js";
import { checkOptions } from "../run/check-call.js";
import { taskFrom } from "../run/inputs.js";
import { withResources } from "../run/run-job.js";
import { scopeNamedIn } from "../run/scope.js";
import { settingsOf } from "../run/settings.js";
import { readJson } from "../system/files.js";
import { passesHiddenChecks, visibleCritic } from "../tasks/critics.js";
import {
  contentOf,
  evaluate,
  requireFair,
  runIdOf,
  runOptionsIn,
  sharedBudgetOf,
} from "../tasks/evaluate.js";
import type { BatchSource } from "../tasks/options.js";
import { allRows } from "../tasks/read.js";
import type { Row } from "../tasks/row.js";
import { checkAnswers, type FieldScore, scoreFields, truthOf } from "../tasks/score.js";
import { scoreMemoryAlone } from "./memory-alone.js";
import { type Baseline, EVAL_OPTIONS, type EvalOptions } from "./options.js";
import {
  againstBaseline,
  type Count,
  countOf,
  type EvalReport,
  fieldCounts,
  judgingIn,
  mistakesIn,
  type ScoredRow,
} from "./report.js";

async function readBaseline(given: Baseline | string): Promise<Baseline> {
  const baseline = typeof given === "string" ? await readJson(given) : given;
  const {
    total,
    right,
    rows = [],
  } = isRecord(baseline) ? baseline : ({} as Record<string, unknown>);
  if (Number.isInteger(right) && Number(total) >= Math.max(1, Number(right)) && Array.isArray(rows))
    return baseline as Baseline;
  throw usageError(
    `${typeof given === "string" ? given : "The baseline"} is no report. Write one with \`reflexion eval --json\`.`,
  );
}

function requireTruth(row: Row, options: EvalOptions<unknown>): void {
  const critic = visibleCritic(row, options);
  if (row.verdict !== undefined) return;
  if (truthOf(row) !== undefined || row.hiddenCheck || (critic && !onlyReads(critic))) return;
  throw usageError(
    `${row.where} has no answer to score by. Its fields are: ${Object.keys(row.fields).join(", ")}. Name the answer's column with --answer-column, or give a check.`,
  );
}

/** Whether the run was shown this very row with its answer. */
async function isRemembered(
  row: Row,
  { examples = [] }: Result<unknown>,
  options: EvalOptions<unknown>,
): Promise<boolean> {
  if (examples.length === 0) return false;
  const asked = exampleTask(
    { ...(await taskFrom(row.task, options)), documents: documentsOf(row.documents) },
    {},
  );
  const present = new Set(asked.documents?.map((document) => document.hash));
  return examples.some(
    ({ task, output }) =>
      asShown(newExample({ ...asked, scope: "", output }), present)?.task === task,
  );
}

function outcomeInWords(
  { right, total, share, baseline, judging }: Omit<EvalReport, "message" | "passed">,
  min = 0,
): string {
  const changes =
    baseline &&
    `${plural(baseline.worse.length, "row")} got worse, and ${baseline.better.length} better`;
  return [
    `${right} of ${total} ${judging ? "verdicts agree with people's" : "right"}: ${formatShare(share.value)} (95% interval ${formatShare(share.low)} to ${formatShare(share.high)}).`,
    share.value < min && `That is below the minimum of ${Number((100 * min).toFixed(2))}%.`,
    baseline &&
      `${baseline.isBelow ? "That is clearly below the baseline's" : "The baseline had"} ${baseline.right} of ${baseline.total}${baseline.worse.length + baseline.better.length > 0 ? `: ${changes}` : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Runs the rows as real work is run, with the same critics, retries and memory, and holds each output
 * against its answer. It changes no memory. It rejects if a row cannot be run, as the score would be false.
 */
export async function scoreRows(
  source: BatchSource,
  options: EvalOptions<unknown>,
): Promise<EvalReport> {
  checkOptions(options, EVAL_OPTIONS);
  const {
    min = 0,
    compare,
    onProgress,
    runId: evalId = `eval-${randomBytes(4).toString("hex")}`,
  } = options;
  const all = await allRows(source, options);
  for (const row of all) requireTruth(row, options);
  checkAnswers(all, compare);
  const baseline = options.baseline && (await readBaseline(options.baseline));
  const model = settingsOf(runOptionsIn(options), NODE_HOST).models.actor?.id;
  const isLocal = model?.startsWith("local:");

  const rows: ScoredRow[] = [];
  const scores: FieldScore[][] = [];
  let [usage, remembered] = [NO_USAGE, 0];
  let alone: Count | undefined;
  await withResources(NODE_HOST, async ({ useStore }) => {
    const store = options.store === undefined ? undefined : await useStore(options.store);
    const measuring = {
      ...options,
      concurrency: options.concurrency ?? (isLocal ? 1 : undefined),
      store,
      isMeasurement: true,
    };
    const plan = {
      runIdOf: (row: Row) => runIdOf(evalId, row.id, contentOf(row)),
      // A draft with a person's verdict measures the critics, so it is only judged.
      optionsFor: (row: Row) => ({
        critic: visibleCritic(row, options),
        ...(row.verdict !== undefined && { strategy: "single" as const }),
      }),
      sharedBudget: sharedBudgetOf(`${evalId}/${options.scope ?? ""}`, options.budget),
    };
    onProgress?.({ done: 0, total: all.length });
    for await (const { row, result } of evaluate(all, measuring, plan)) {
      requireFair(row, result);
      if (result.stopReason === "budget" || result.stopReason === "aborted") break;
      const { status, runId, output } = result;
      const answer = row.verdict === undefined ? truthOf(row) : undefined;
      const fields = answer === undefined ? undefined : scoreFields(output, answer, row, compare);
      const wrongFields = fields?.filter(({ right }) => !right) ?? [];
      const verdict = returnedTrial(result)?.verdict;
      const right =
        row.verdict !== undefined
          ? row.verdict === (status === "passed")
          : fields || row.hiddenCheck
            ? wrongFields.length === 0 && (await passesHiddenChecks(row, output, options.signal))
            : verdict !== undefined && isConfirmed(verdict);
      const key = hash([row.task, row.documents]).slice(0, 12);
      rows.push({
        id: row.id,
        key,
        right,
        status,
        runId,
        task: row.task,
        output,
        answer,
        wrongFields,
        ...(row.verdict !== undefined && { verdict: row.verdict }),
      });
      if (fields) scores.push(fields);
      usage = addUsage(usage, result.usage);
      remembered += Number(await isRemembered(row, result, options));
      onProgress?.({ done: rows.length, total: all.length });
    }
    if (rows.length === all.length) alone = await scoreMemoryAlone(all, options, store);
  });
  options.signal?.throwIfAborted();
  if (rows.length < all.length)
    throw new ReflexionError(
      "unjudged",
      `The budget was spent after ${rows.length} of ${plural(all.length, "row")}, so there is no score. Raise it, and go on with --run-id ${evalId}.`,
    );

  const report = {
    evalId,
    model,
    ...countOf(rows.filter(({ right }) => right).length, rows.length),
    ...fieldCounts(scores),
    wrongPasses: rows.filter(({ right, status }) => !right && status === "passed").length,
    passes: rows.filter(({ status }) => status === "passed").length,
    remembered,
    ...(alone && { memoryAlone: alone }),
    ...judgingIn(rows),
    ...mistakesIn(rows),
    ...(baseline && { baseline: againstBaseline(rows, baseline) }),
    usage,
    rows,
  };
  const passed = report.share.value >= min && !report.baseline?.isBelow;
  const whole = { passed, message: outcomeInWords(report, min), ...report };
  const name = [
    options.program ?? [],
    typeof source === "string" ? basename(source) : "rows",
  ].flat();
  const about = {
    id: evalId,
    scope: scopeNamedIn(options) ?? DEFAULT_SCOPE,
    title: ["Eval", ...name].join(" · "),
  };
  // The files in a task stay with its run.
  const kept = { ...whole, rows: rows.map((row) => ({ ...row, task: describeTask(row.task) })) };
  await withResources(NODE_HOST, async ({ useStore }) => {
    const store = options.store && (await useStore(options.store));
    if (store)
      await store.benches.save({ ...about, content: hash(rows.map(({ key }) => key)) }, (id) => ({
        ...kept,
        evalId: id,
      }));
  });
  return whole;
}
