import type { MemoryTable } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";

const emptyTable = (): MemoryTable<never> => ({
  owners: async () => [],
  changes: async () => ({ revision: 0, changed: [] }),
  edit: async () => true,
  recordUses: async () => {},
  experiments: async () => new Map(),
  vectors: async () => new Map(),
  saveVectors: async () => {},
  fileVectors: async () => new Map(),
  saveFileVectors: async () => {},
});

/** All that recall reads of a store, and empty: for a memory that has only a file. */
export const NO_STORE = {
  lessons: emptyTable(),
  examples: emptyTable(),
  inRepository: false,
} as unknown as Store;
