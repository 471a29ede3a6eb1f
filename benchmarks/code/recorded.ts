import { rowsOf } from "../data.js";

/** A row of recorded/verdicts.jsonl: an independent grading, one fresh process a program. */
export interface Reference {
  file: string;
  task: string;
  passes: boolean;
  trials?: boolean[];
  tests?: boolean[];
}

export interface Recorded {
  task_id?: string;
  name: string;
  prompt: string;
  canonical_solution: string;
  solution: string | string[] | null;
  implementations?: (string | null)[];
  test_feedback: string[];
}

/** The reference's rows and the recorded ones, by file. */
export async function recordedRuns(): Promise<{ file: string; pairs: [Recorded, Reference][] }[]> {
  const references = await rowsOf<Reference>("recorded/verdicts.jsonl");
  const files = [...new Set(references.map(({ file }) => file))];
  return Promise.all(
    files.map(async (file) => {
      const byTask = new Map(
        references.filter((each) => each.file === file).map((each) => [each.task, each]),
      );
      const rows = await rowsOf<Recorded>(`recorded/${file}`);
      return {
        file,
        pairs: rows.map((row): [Recorded, Reference] => [
          row,
          byTask.get(row.task_id ?? row.name) as Reference,
        ]),
      };
    }),
  );
}
