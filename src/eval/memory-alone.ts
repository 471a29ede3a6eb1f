import { DEFAULT_SCOPE } from "../core/scope.js";
import { openMemory } from "../memory/memory.js";
import { documentsOf } from "../run/brief.js";
import { taskFrom } from "../run/inputs.js";
import { isMemory } from "../run/memory.js";
import { scopeNamedIn } from "../run/scope.js";
import type { Store } from "../store/store.js";
import { memoryAnswers } from "../tasks/memory-alone.js";
import type { Row } from "../tasks/row.js";
import { truthOf } from "../tasks/score.js";
import type { EvalOptions } from "./options.js";
import { type Count, countOf } from "./report.js";

/** Undefined unless every row has an answer, and the memory that the runs had can give one. */
export async function scoreMemoryAlone(
  rows: readonly Row[],
  options: EvalOptions<unknown>,
  store: Store | undefined,
): Promise<Count | undefined> {
  const { lessons, program, instructions, maxError } = options;
  if (lessons === false || rows.some((row) => truthOf(row) === undefined)) return undefined;
  const owner = { scope: scopeNamedIn(options) ?? DEFAULT_SCOPE, program };
  const memory = isMemory(lessons)
    ? lessons
    : await openMemory(store, { ...Object(lessons), ...owner });
  const asked = rows.map(async (row) => ({
    ...row,
    asked: {
      ...(await taskFrom(row.task, options)),
      documents: documentsOf(row.documents),
      instructions,
    },
  }));
  const run = { isGated: maxError !== undefined };
  const { answers } = (await memoryAnswers(memory, await Promise.all(asked), options, run)) ?? {};
  return answers && countOf(answers.filter(({ isRight }) => isRight).length, answers.length);
}
