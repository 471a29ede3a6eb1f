// Which runs a list or a removal is about.
import { usageError } from "../core/errors.js";
import { ANYTHING, checkFields, oneOf, RUN_ID, type Rule, TEXT, WHOLE } from "../core/rules.js";
import { LATER_REPORT } from "./benches.js";
import { searchWords } from "./run-words.js";
import type { Value } from "./sql.js";
import type { RunFilter, RunQuery } from "./store.js";

/** SQL with the values for its marks. */
export type Condition = [sql: string, ...values: Value[]];

const FILTERS: Record<keyof RunFilter, Rule> = {
  scope: RUN_ID,
  batchId: RUN_ID,
  startedBefore: ["a time in milliseconds since 1970", Number.isFinite],
};
const QUERIES: Record<keyof RunQuery, Rule> = {
  ...FILTERS,
  limit: WHOLE,
  search: TEXT,
  status: oneOf(["passed", "failed", "unjudged", "running", "killed"]),
  stopReasons: ANYTHING,
  before: TEXT,
};

export function checkQuery(query: RunQuery): void {
  checkFields(query, QUERIES, "", "filter");
}

export function checkRemoval(filter: RunFilter): void {
  checkFields(filter, FILTERS, "", "filter");
  if (Object.values(filter).every((value) => value === undefined))
    throw usageError(`Say which runs to remove, by any of: ${Object.keys(FILTERS).join(", ")}.`);
}

export const startsWith = (column: string, start: string): Condition => [
  `substr(${column}, 1, ?) = ?`,
  [...start].length,
  start,
];

/** The id that the runs of a batch, or of any of its reports, start with. */
export const batchOf = (id: string): string =>
  id.replace(new RegExp(`${LATER_REPORT}[0-9a-f]{6}$`), "");

const containing = (text: string): string => `%${text.replace(/[!%_]/g, "!$&")}%`;

/** SQL cannot tell a running run from a killed one, so either status gives both. */
export function conditionFor(query: RunQuery): Condition {
  const { scope, batchId, startedBefore, search = "", status, stopReasons = {}, before } = query;
  const conditions: Condition[] = [["n > 0"]];
  if (scope !== undefined) conditions.push(["scope = ?", scope]);
  if (batchId !== undefined) conditions.push(startsWith("id", `${batchOf(batchId)}/`));
  if (startedBefore !== undefined) conditions.push(["started_at < ?", Math.ceil(startedBefore)]);
  if (before !== undefined) conditions.push(["n < (SELECT n FROM runs WHERE id = ?)", before]);
  if (status === "running" || status === "killed") conditions.push(["outcome IS NULL"]);
  else if (status) conditions.push(["outcome LIKE ?", `%"status":"${status}"%`]);
  for (const [reason, isWanted] of Object.entries(stopReasons))
    conditions.push([`outcome ${isWanted ? "" : "NOT "}LIKE ?`, `%"stopReason":"${reason}"%`]);
  // Nobody can answer for a coding agent.
  if (stopReasons.waiting) conditions.push([`outcome NOT LIKE '%"isSentBack"%'`]);
  for (const word of searchWords(search).slice(0, 8)) {
    const sql = "EXISTS (SELECT 1 FROM run_words WHERE run = n AND words LIKE ? ESCAPE '!')";
    conditions.push([sql, containing(word)]);
  }
  return [
    conditions.map(([sql]) => sql).join(" AND "),
    ...conditions.flatMap(([, ...values]) => values),
  ];
}
