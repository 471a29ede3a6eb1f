// The results of rows as a CSV file.
import { resolve } from "node:path";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { CSV_START, csvLine } from "../system/csv-line.js";
import { checkWritable, writeWhole } from "../system/out-file.js";

type Cells = Record<string, unknown>;

/** A column for each field of a record, such as `output.total`; one column for anything else. */
export function spread(name: string, value: unknown): Cells {
  if (!isRecord(value)) return value === undefined ? {} : { [name]: value };
  return Object.fromEntries(
    Object.entries(value).map(([field, each]) => [`${name}.${field}`, each]),
  );
}

export class ResultsFile {
  /** Each row is in groups, whose columns stay together. */
  private readonly rows: Cells[][] = [];

  /** Refuses a path that cannot be written, or that is the file of the rows themselves. */
  constructor(
    private readonly path: string,
    source: string,
  ) {
    if (!/\.csv$/i.test(path))
      throw usageError(
        `--out ${path} must end in .csv. For JSON, add --json and redirect the output.`,
      );
    if (resolve(path) === resolve(source))
      throw usageError(`--out would replace ${source}. Name another file.`);
    checkWritable(path);
  }

  add(...groups: Cells[]): void {
    this.rows.push(groups);
  }

  write(): Promise<void> {
    const { rows } = this;
    const names = (rows[0] ?? []).map((_, group) => [
      ...new Set(rows.flatMap((row) => Object.keys(row[group] ?? {}))),
    ]);
    // The user's own column may have the name of one of ours, which come later.
    const heading = names.flatMap((own, group) =>
      own.map((name) =>
        names
          .slice(group + 1)
          .flat()
          .includes(name)
          ? `row.${name}`
          : name,
      ),
    );
    const lines = rows.map((row) =>
      csvLine(names.flatMap((own, group) => own.map((name) => row[group]?.[name]))),
    );
    return writeWhole(this.path, [CSV_START, csvLine(heading), ...lines].join(""));
  }
}
