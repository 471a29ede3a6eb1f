// Many decisions at once, as a spreadsheet or a program gives them back.
import { isRecord, parseJson } from "../core/codec.js";
import { isEqual } from "../core/equality.js";
import { hasCode, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { JsonSchema } from "../core/model.js";
import { isAnswer, NO_REASON, openRequest } from "../core/review.js";
import { checkFields, WORDS } from "../core/rules.js";
import { readOption } from "../prompts/options.js";
import type { ReviewOptions } from "../review/decision.js";
import { askingStart, REVIEWING_RULES, type Reviewing, withReviewedStore } from "../review/list.js";
import { review } from "../review/review.js";
import { type FinishedRun, finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";
import { type Cells, streamRows, toCells } from "../system/rows.js";
import {
  columnOf,
  isGiven,
  propertiesOf,
  refuseSpreadsheetError,
  valueIn,
  yesOrNo,
} from "../tasks/row.js";

/** A decision on one run. A row with none is passed over. */
export interface ReviewRow {
  runId: string;
  /** The right output. If it equals the draft, that is accepted. */
  answer?: unknown;
  accept?: boolean | string;
  /** Why it is wrong, or `true`. */
  reject?: boolean | string;
  trial?: number;
  call?: string;
  [other: string]: unknown;
}

export interface ReviewedRows {
  accepted: number;
  corrected: number;
  rejected: number;
  /** Rows with no decision, or with one that their run has had already. */
  skipped: number;
  /** Of the answered runs, those that go on when they are resumed, or their batch is run again. */
  toResume: number;
  /** Each names a row that was not taken, and why. */
  problems: string[];
}

type Decided = Pick<ReviewOptions, "accept" | "reject" | "correct">;
type Fields = Cells["fields"];

const cellIn = (fields: Fields, name: string): unknown => {
  const cell = fields[columnOf(fields, name) ?? name];
  refuseSpreadsheetError(cell, "It", name);
  return isGiven(cell) ? cell : undefined;
};

/** The filled cells of columns such as `answer.total`, by field. */
const spreadIn = (fields: Fields, name: string): [string, unknown][] =>
  Object.keys(fields)
    .filter((column) => column.toLowerCase().startsWith(`${name}.`))
    .map((column): [string, unknown] => [column.slice(name.length + 1), cellIn(fields, column)])
    .filter(([, cell]) => cell !== undefined);

/** A cell as the value that it stands for. Without a schema, the draft's value says whether that is text. */
function cellValue(cell: unknown, schema: JsonSchema | undefined, drafted: unknown): unknown {
  if (typeof cell !== "string")
    return typeof drafted === "string" && typeof cell !== "object" ? `${cell}` : cell;
  if (!schema) return typeof (drafted ?? "") === "string" ? cell : (parseJson(cell) ?? cell);
  const names = Array.isArray(schema.enum)
    ? schema.enum.filter((each) => typeof each === "string")
    : [];
  return readOption(cell, names) ?? valueIn(cell, schema, "It");
}

/** Whole, or as the draft with the fields that were filled in. */
function answerIn(fields: Fields, draft: unknown, schema: JsonSchema | undefined): unknown {
  const whole = cellIn(fields, "answer") ?? cellIn(fields, "correct");
  const parts = spreadIn(fields, "answer");
  if (parts.length === 0) return whole === undefined ? undefined : cellValue(whole, schema, draft);
  if (whole !== undefined)
    throw usageError("It has a whole answer and fields of one. Give either.");
  const record = isRecord(draft) ? draft : {};
  const values = parts.map(([name, cell]) => [
    name,
    cellValue(cell, propertiesOf(schema)[name], record[name]),
  ]);
  return { ...record, ...Object.fromEntries(values) };
}

/** Whoever changed the draft in the sheet meant that to count, and it would be lost. */
function refuseEditedDraft(fields: Fields, draft: unknown): void {
  const shown = [
    [draft, cellIn(fields, "output")],
    ...spreadIn(fields, "output").map(([name, cell]) => [Object(draft)[name], cell]),
  ];
  if (shown.some(([own, cell]) => cell !== undefined && !isEqual(own, cell)))
    throw usageError(
      "Its output is not the draft that waits. Put a correction under answer. If the spreadsheet changed the cell by itself, clear it.",
    );
}

function decisionIn(fields: Fields, run: FinishedRun): Decided | undefined {
  const request = openRequest(run.events);
  const draft = request ? request.value.output : run.result.output;
  const answer = answerIn(fields, draft, request?.value.call ? undefined : askingStart(run).schema);
  const [accept, reject] = [cellIn(fields, "accept"), cellIn(fields, "reject")];
  if (accept !== undefined && yesOrNo(accept) === undefined)
    throw usageError("Its accept is neither yes nor no. Put a correction under answer.");
  const isRejected = reject !== undefined && !/^(false|no?|0)$/i.test(`${reject}`.trim());
  const isSame =
    answer !== undefined &&
    hash(typeof answer === "string" ? answer.trim().replaceAll("\r\n", "\n") : answer) ===
      hash(typeof draft === "string" ? draft.trim() : draft);
  const isAccepted = yesOrNo(accept) === true || isSame;
  if (isAccepted && (isRejected || (answer !== undefined && !isSame)))
    throw usageError("It accepts the draft, and also rejects or changes it. Keep one of them.");
  if (answer !== undefined && !isSame) return { correct: answer };
  if (isRejected) return { reject: yesOrNo(reject) === undefined ? `${reject}` : NO_REASON };
  if (!isSame && !run.result.review) refuseEditedDraft(fields, draft);
  if (isAccepted) return { accept: true };
  if (yesOrNo(accept) === false)
    throw usageError(
      "It does not accept the draft. Give the right answer, or a reason under reject.",
    );
  return undefined;
}

/** So that a sheet can be given again, with more of it filled in. */
function isRepeat({ events, result }: FinishedRun, decided: Decided, trial?: number): boolean {
  const answer = events.filter(isAnswer).findLast((each) => (trial ?? each.trial) === each.trial);
  if (!answer || (trial === undefined && openRequest(events))) return false;
  const { value } = answer;
  if (decided.reject !== undefined) return value.decision === "reject";
  if (value.decision === "reject") return false;
  const given = value.decision === "correct" ? value.output : result.output;
  // After a correction, only an answer can be equal to the output.
  return decided.accept ? value.decision === "accept" : isEqual(given, decided.correct);
}

async function reviewRow(
  fields: Fields,
  store: Store,
  { scope, program }: Reviewing,
  done: ReviewedRows,
): Promise<void> {
  const runId = `${cellIn(fields, "runId") ?? ""}`.trim();
  if (!runId)
    throw usageError(`It has no runId. Its fields are: ${Object.keys(fields).join(", ")}.`);
  const stored = await store.runs.get(runId);
  const run = (scope ?? stored?.scope) === stored?.scope ? finishedRun(stored) : undefined;
  if (!run) {
    const hint = /^[\d.,]+(e\+?\d+)?$/i.test(runId)
      ? " A spreadsheet may have taken its id for a number."
      : "";
    throw usageError(`There is no run ${runId} that has stopped.${hint}`);
  }
  if (![undefined, run.owner.program, askingStart(run).program].includes(program))
    throw usageError(`Run ${runId} is no run of the program ${program}.`);
  const [seen, call] = [cellIn(fields, "trial"), cellIn(fields, "call")];
  const trial = seen === undefined ? undefined : Number(seen);
  const decided = decisionIn(fields, run);
  const isSettled =
    run.result.review === "correct" &&
    decided?.accept &&
    yesOrNo(cellIn(fields, "accept")) !== true;
  if (!decided || isSettled || isRepeat(run, decided, trial)) return void done.skipped++;
  const made = await review(runId, { ...decided, store, trial, call: call as string | undefined });
  done[`${made.decision}ed`]++;
  done.toResume += Number(made.wasWaiting === true && !made.result);
}

/**
 * Takes back what `waiting` gave, with a decision in each row: from a file of CSV, XLSX, JSON or JSON
 * Lines, or as the rows themselves. A row that cannot be taken is named, and the rest go on.
 *
 * @example
 * ```ts
 * import { reviewRows } from "reflexion-ts/batch";
 *
 * console.log(await reviewRows("answered.csv", { store: ".reflexion" }));
 * ```
 */
export async function reviewRows(
  source: string | Iterable<ReviewRow>,
  options: Reviewing & { encoding?: string },
): Promise<ReviewedRows> {
  checkFields(options, { ...REVIEWING_RULES, encoding: WORDS });
  const rows =
    typeof source === "string"
      ? streamRows(source, { encoding: options.encoding })
      : Array.from(source, (row, at) => toCells(row, `Row ${at + 1}`));
  const counts = { accepted: 0, corrected: 0, rejected: 0, skipped: 0, toResume: 0 };
  const done: ReviewedRows = { ...counts, problems: [] };
  await withReviewedStore(options, async (store) => {
    for await (const row of rows) {
      if ("problem" in row) done.problems.push(row.problem);
      else
        await reviewRow(row.fields, store, options, done).catch((error: unknown) => {
          if (!hasCode(error, "usage")) throw error;
          done.problems.push(`${row.where}: ${error.message}`);
        });
    }
  });
  return done;
}
