// The memory that runs are given today. A candidate is that memory with more lines, and has to beat it.
import { existsSync } from "node:fs";
import { hash } from "../core/hash.js";
import type { Memory } from "../core/roles.js";
import { DEFAULT_SCOPE, type Owner, ownerOf } from "../core/scope.js";
import { exampleTask, taskKey } from "../memory/examples/example.js";
import { contentOf, learnedIn, readMemoryLines, withLines } from "../memory/file.js";
import { MemoryIndex } from "../memory/item-index.js";
import type { MemoryLine } from "../memory/lines.js";
import { memoryOf } from "../memory/memory.js";
import type { LessonOptions } from "../memory/options.js";
import type { Store } from "../store/store.js";
import type { LearnTask } from "./tasks.js";

export interface MemoryInUse {
  /** Changes whenever what a task would be shown may have. */
  version: string;
  /** The memory as it would be with these lines in its file. */
  with(lines: readonly MemoryLine[]): Memory<unknown>;
  /** The lines as the file is to hold them. */
  owned(lines: readonly MemoryLine[]): MemoryLine[];
}

type Settings = Owner &
  Pick<LessonOptions, "examples" | "exampleTokens" | "embedder"> & { file: string };

/** No held-out task is shown as an example, or a memory that has seen them could never be beaten. */
export async function memoryInUse(
  store: Store | undefined,
  { file, examples, exampleTokens, embedder, ...settings }: Settings,
  heldOut: readonly LearnTask[],
): Promise<MemoryInUse> {
  const owner = ownerOf(settings);
  const inFile = existsSync(file) ? await readMemoryLines(file) : [];
  const hidden = new Set(heldOut.map(({ asked }) => taskKey(exampleTask(asked, owner))));
  const stored: unknown[] = [];
  for (const index of store
    ? [MemoryIndex.of(store.lessons, owner), MemoryIndex.of(store.examples, owner)]
    : []) {
    await index.refresh();
    stored.push(index.all.map(({ row, item }) => [row, item.status, item.pinned]));
  }
  const whose = { ...owner, scope: owner.scope === DEFAULT_SCOPE ? undefined : owner.scope };
  const owned: MemoryInUse["owned"] = (lines) =>
    lines.map(({ kind, ...line }) => ({ kind, ...whose, ...line }) as MemoryLine);
  const named = typeof embedder === "object" ? "own" : (embedder ?? "none");
  return {
    version: hash([contentOf(learnedIn(inFile, owner)), stored, examples, exampleTokens, named]),
    owned,
    with(lines) {
      const hasExamples = lines.some(({ kind }) => kind === "example");
      const chosen = hasExamples ? { examples, ...(embedder && { embedder }) } : {};
      return memoryOf(
        store,
        { ...owner, ...chosen, exampleTokens, learn: false },
        learnedIn(withLines(inFile, owned(lines)), owner),
        (example) => hidden.has(taskKey(example)),
      );
    },
  };
}
