import { existsSync, statSync } from "node:fs";
import { usageError } from "../../core/errors.js";
import type { Cells } from "../../system/rows.js";
import { allCells, allRows } from "../../tasks/read.js";
import { codeFormatOf, toCodeDataset } from "../code-datasets.js";
import type { DatasetOptions } from "../options.js";
import { alfworldDataset, GAMES_PATH } from "./alfworld.js";
import { codeDataset } from "./code.js";
import { cruxevalDataset } from "./cruxeval.js";
import type { Dataset } from "./dataset.js";
import { financeDataset } from "./finance.js";
import { hotpotDataset } from "./hotpot.js";
import { ifevalDataset } from "./ifeval.js";
import { ownDataset, type TaskRow } from "./own.js";

/** Tells the format from the first row's fields, and checks every row. */
export async function readDataset(
  source: string | readonly TaskRow[],
  options: DatasetOptions,
): Promise<Dataset> {
  const { oracle, stepByStep, qaMode, maxSteps, protocol, encoding } = options;
  const { selfTests, sandbox, memoryMb, python, docs, embedder, template, taskColumn } = options;
  if (typeof source !== "string" && !Array.isArray(source))
    throw usageError("A dataset is a path, or a list of tasks.");
  const path = typeof source === "string" ? source : "";
  if (existsSync(path) && (GAMES_PATH.test(path) || statSync(path).isDirectory()))
    return alfworldDataset(path, { python, maxSteps });
  const rows = await allCells(source, encoding);
  const first = rows[0] as Cells;
  const isOwn = "task" in first.fields || Boolean(template ?? taskColumn ?? options.inputSchema);
  const has = (name: string): boolean => name in first.fields && !isOwn;
  if (has("financebench_id")) return financeDataset(rows, path, { oracle, docs, embedder });
  if (has("_id") && has("question"))
    return hotpotDataset(rows, { oracle, qaMode, maxSteps, protocol });
  if (has("instruction_id_list")) return ifevalDataset(rows, { stepByStep });
  if (["code", "input", "output"].every(has))
    return cruxevalDataset(rows, { sandbox, memoryMb, stepByStep });
  if (has("gamefile"))
    throw usageError(`${path} only lists ALFWorld's games. Name their folder or archive.`);
  if (codeFormatOf(first) && !isOwn)
    return codeDataset(toCodeDataset(rows), { oracle, selfTests, sandbox, memoryMb });
  return ownDataset(await allRows(source, options, rows), options);
}
