import { usageError } from "../core/errors.js";
import type { LanguageName } from "../jobs/code/language.js";
import { type Cells, readRows } from "../system/rows.js";

export type CodeFormat = "HumanEval" | "HumanEvalPack" | "MBPP" | "MultiPL-E" | "LeetcodeHard";

export interface CodeProblem {
  id: string;
  lang: LanguageName;
  /** What a model is given. */
  prompt: string;
  /** Whether the prompt is code that a completion continues. */
  continues: boolean;
  /** The tests that decide whether it is solved. */
  tests: string;
  /** Those of them that a model may see and be checked with. */
  visibleTests?: string;
  entry?: string;
}

export interface CodeDataset {
  format: CodeFormat;
  problems: CodeProblem[];
  /** What a reader of its scores must know. */
  caveat?: string;
}

const LANGUAGES: Record<string, LanguageName> = {
  py: "python",
  python: "python",
  ts: "typescript",
  typescript: "typescript",
  js: "javascript",
  javascript: "javascript",
  rs: "rust",
};

export function codeFormatOf({ fields }: Cells): CodeFormat | undefined {
  if ("visible_tests" in fields) return "LeetcodeHard";
  if ("test_list" in fields) return "MBPP";
  if ("buggy_solution" in fields) return "HumanEvalPack";
  if ("language" in fields && "name" in fields) return "MultiPL-E";
  return "entry_point" in fields && "test" in fields ? "HumanEval" : undefined;
}

function formatOf(row: Cells): CodeFormat {
  const format = codeFormatOf(row);
  if (format) return format;
  throw usageError(
    `${row.where} is not a problem of HumanEval, MBPP, MultiPL-E, HumanEvalPack or LeetcodeHard. Give the dataset first, and then the samples.`,
  );
}

function toProblem(row: Cells): CodeProblem {
  const { fields, where } = row;
  const text = (...names: string[]): string => {
    const value = names.map((name) => fields[name]).find((each) => each != null);
    if (typeof value === "number") return `${value}`;
    const joined = Array.isArray(value) ? value.join("\n") : value;
    if (typeof joined === "string" && joined.trim()) return joined;
    throw usageError(`${where} has no "${names[0]}". Correct or remove it.`);
  };
  const language = (name: string): LanguageName => {
    const lang = LANGUAGES[name.toLowerCase()];
    if (lang) return lang;
    throw usageError(
      `${where} is in ${name}. Python, TypeScript, JavaScript and MultiPL-E's Rust can be graded.`,
    );
  };

  const format = formatOf(row);
  const id = format === "MultiPL-E" ? text("name") : text("task_id", "name");
  const common = { id, lang: "python" as const, prompt: text("prompt", "text"), continues: true };
  switch (format) {
    case "MBPP": {
      const setUp = [fields.test_imports ?? [], fields.test_setup_code ?? []].flat();
      const tests = [...setUp, text("test_list")].join("\n");
      // Its descriptions name no function, so the first test serves as the example.
      const visibleTests = [...setUp, [fields.test_list].flat()[0]].join("\n");
      return { ...common, continues: false, tests, visibleTests };
    }
    case "LeetcodeHard": // its entry_point is a URL slug
      return { ...common, tests: text("visible_tests"), visibleTests: text("visible_tests") };
    case "MultiPL-E": // its own tests start with the brace that closes the completion
      return {
        ...common,
        lang: language(text("language")),
        tests: text("tests", "test").replace(/^\s*\}/, ""),
        entry: fields.entry_point as string | undefined,
      };
    case "HumanEvalPack":
      return {
        ...common,
        lang: language(id.split("/")[0] ?? ""),
        tests: text("test"),
        entry: text("entry_point"),
      };
    default:
      return { ...common, tests: text("test"), entry: text("entry_point") };
  }
}

/** Reads a dataset as it is published, gzipped or not. Its format is told from its fields. */
export async function readCodeDataset(path: string): Promise<CodeDataset> {
  return toCodeDataset(await readRows(path));
}

export function toCodeDataset(rows: readonly Cells[]): CodeDataset {
  const first = rows[0] as Cells;
  const format = formatOf(first);
  const ids = new Set<string>();
  const problems = rows.map((row) => {
    const problem = toProblem(row);
    if (ids.has(problem.id))
      throw usageError(`${row.where} has the id ${problem.id} of an earlier problem. Remove one.`);
    ids.add(problem.id);
    return problem;
  });
  const caveat =
    format === "LeetcodeHard"
      ? "LeetcodeHard's hidden tests are not available. These are its visible examples, which many wrong solutions pass."
      : "plus_input" in first.fields
        ? "HumanEval+'s extra inputs are not run. These are HumanEval's own tests."
        : undefined;
  return { format, problems, caveat };
}
