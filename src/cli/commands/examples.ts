import { exampleBook } from "../../memory/examples/book.js";
import { describeExample } from "../../prompts/prompt.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { readArgument } from "../inputs.js";
import { type MemoryActions, memoryActions, ownerIn, report } from "../memory-actions.js";
import { oneLine } from "../print.js";
import { withStore } from "../stores.js";

export const actions: MemoryActions = {
  ...memoryActions<StoredExample>({
    noun: "example",
    open: exampleBook,
    none: "No examples yet. A run with --examples N leaves one when it passes a check, and so does a review.",
    summary: ({ task, output }) => `${oneLine(task, 80)} → ${output}`,
    details: (example) => ({
      text: describeExample(example),
      rows: [["In place of", oneLine(example.mistake ?? "", 200)]],
    }),
  }),

  async add({ args: [task = "", output = ""], flags }) {
    const given = [await readArgument(task, "task"), await readArgument(output, "output")] as const;
    const example = await withStore(
      flags,
      (store) => exampleBook(store, ownerIn(flags)).add(...given),
      true,
    );
    return report(
      flags,
      example,
      `Added example ${example.id}. Runs with --examples N are shown it.`,
    );
  },
};
