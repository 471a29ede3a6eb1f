import { usageError } from "../core/errors.js";
import { readRows } from "../system/rows.js";

/** A `completion` continues its problem's prompt. A `solution` stands alone, with the prompt's helpers. */
export type Sample = { task_id: string | number } & ({ completion: string } | { solution: string });

export async function readSamples(path: string): Promise<(Sample & { where: string })[]> {
  return (await readRows(path)).map(({ fields, where }) => {
    const id = fields.task_id ?? fields.name;
    if (typeof id !== "string" && typeof id !== "number")
      throw usageError(`${where} has no "task_id". Add it.`);
    // A null is a model that gave no code, which fails like any other wrong answer.
    const key =
      ["solution", "completion"].find((name) => typeof fields[name] === "string") ??
      ["solution", "completion"].find((name) => fields[name] === null);
    if (!key) throw usageError(`${where} has no "completion" or "solution" text. Add one.`);
    const code = (fields[key] ?? "") as string;
    return key === "solution"
      ? { task_id: id, solution: code, where }
      : { task_id: id, completion: code, where };
  });
}
