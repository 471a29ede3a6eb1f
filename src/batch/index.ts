export { type BatchOptions, batch } from "./batch.js";
export type { BatchResult, BatchRow, BatchSource } from "./tasks.js";
