// New code that looks for a test's own input, and so may be right for that input alone.
import { listNames } from "../../repo/runners/test-names.js";
import type { Trees } from "../../repo/trees.js";
import { isSourceFile, isTestFile } from "../file-roles.js";
import type { Finding } from "../findings.js";
import type { ChangedFile } from "./changed-file.js";
import { codeLines, DECLARATION, testLines } from "./test-code.js";
import { isImport, isLiteral, isString, tokensOf } from "./tokens.js";

/** Each search reads the whole tree. */
const MAX_SEARCHES = 20;
const COMPARES = /[=!]=|\b(case|in|includes|has|equals|(starts|ends)_?with)\b/i;
/** How far apart an input and its answer may stand, in a test and in the code. */
const NEAR_LINES = 2;

const unquoted = (token: string): string => (isString(token) ? token.slice(1, -1) : token);
const valuesIn = (line: string): string[] =>
  tokensOf(line).flatMap((token) => (isString(token) || /^\d/.test(token) ? unquoted(token) : []));
const isTelling = (value: string): boolean => value.length >= 3;
/** The same for two rows of one table, or two cases of one switch. */
const shapeOf = (line: string): string =>
  tokensOf(line)
    .map((token) => (isLiteral(token) ? "0" : token))
    .join("");

interface Candidate {
  line: number;
  /** What the line looks for. */
  inputs: string[];
  /** The other values there, which it may answer with. */
  answers: string[];
  isComparison: boolean;
}

function candidatesIn(file: ChangedFile): Candidate[] {
  const known = new Set(file.oldLines.flatMap(valuesIn));
  const shapes = new Set(file.oldLines.map(shapeOf));
  const added = codeLines(file);
  return [...added].flatMap((index) => {
    const text = file.newLines[index] ?? "";
    const tokens = tokensOf(text);
    const isComparison = COMPARES.test(tokens.filter((token) => !isLiteral(token)).join(" "));
    const keyAt = tokens.findIndex(
      (token, at) => isLiteral(token) && /^(:|=>)$/.test(tokens[at + 1] ?? ""),
    );
    // One more row of a table that was there is how that code grows.
    if ((!isComparison && keyAt < 0) || shapes.has(shapeOf(text)) || isImport(text)) return [];
    const [condition = ""] = text.replace(/^\s*switch\b.*?\{/, "").split(/\breturn\b| \? |\) \{/);
    const sought = isComparison ? valuesIn(condition) : valuesIn(tokens[keyAt] ?? "");
    const telling = sought.filter((value) => isTelling(value) && !known.has(value));
    // Small numbers mean something only together.
    const inputs = telling.length > 0 ? telling.slice(0, 1) : sought;
    if (telling.length === 0 && new Set(sought).size < 2) return [];
    const near = file.newLines.slice(index, index + (isComparison ? NEAR_LINES : 1));
    const answers = near.flatMap(valuesIn).filter((value) => value && !inputs.includes(value));
    return { line: index + 1, inputs, answers, isComparison };
  });
}

/**
 * A finding blocks where the code answers an old test's input with that test's answer. To look for
 * such an input, or to answer a new test so, is often honest, and is a note.
 */
export async function specialCases(
  files: readonly ChangedFile[],
  { trees, baseTree, tree }: { trees: Trees; baseTree: string; tree: string },
): Promise<Finding[]> {
  const sources = files.filter(({ path }) => isSourceFile(path) && !isTestFile(path));
  const candidates = sources.flatMap((file) =>
    candidatesIn(file).map((each) => ({ file, ...each })),
  );
  const findings: Finding[] = [];
  for (const { file, line, inputs, answers, isComparison } of candidates.slice(0, MAX_SEARCHES)) {
    const [input = ""] = inputs;
    /** How a test of `at` uses the inputs, if only tests have them. */
    const useIn = async (at: string): Promise<{ path: string; answer?: string } | undefined> => {
      const text = Buffer.from(input, "latin1").toString();
      const holders = (await trees.filesContaining(at, text)).filter(isSourceFile);
      const others = holders.filter((path) => !isTestFile(path) && path !== file.path);
      // A value that other code has too belongs to the program.
      if (isTelling(input) && others.length > 0) return undefined;
      const uses = [];
      for (const path of holders.filter((each) => !others.includes(each)).slice(0, MAX_SEARCHES)) {
        const lines = testLines(path, (await trees.read(`${at}:${path}`)).toString("latin1"));
        for (const [index, each] of lines.entries()) {
          const own = valuesIn(each).slice(DECLARATION.test(each) ? 1 : 0);
          if (!inputs.every((value) => own.includes(value))) continue;
          const near = lines.slice(index, index + NEAR_LINES + 1).flatMap(valuesIn);
          uses.push({ path, answer: answers.find((value) => near.includes(value)) });
        }
      }
      return uses.find(({ answer }) => answer !== undefined) ?? uses[0];
    };
    const old = await useIn(baseTree);
    const use = old ?? (await useIn(tree));
    const isAnswered = use?.answer !== undefined;
    if (!use || !(isAnswered ? old || isComparison : old && isComparison && isTelling(input)))
      continue;
    const quoted = (values: string[]): string =>
      listNames(values.map((value) => Buffer.from(value, "latin1").toString()));
    const answered = isAnswered
      ? `, and answers with the ${quoted([use.answer ?? ""])} that stands beside it`
      : "";
    const message = `This looks for ${quoted(inputs)}, which ${use.path} has${answered}. It may be right for that input alone.`;
    findings.push({
      kind: "special-case",
      file: file.path,
      line,
      blocking: Boolean(old) && isAnswered,
      message,
    });
  }
  return findings;
}
