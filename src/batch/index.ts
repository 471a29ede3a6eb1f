export type { BatchOptions, BatchRow, BatchSource } from "../tasks/options.js";
export { type BatchResult, batch } from "./batch.js";
