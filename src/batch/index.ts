export type { BatchOptions, BatchRow, BatchSource } from "../tasks/options.js";
export { type BatchResult, batch } from "./batch.js";
export { type ReviewedRows, type ReviewRow, reviewRows } from "./review-rows.js";
