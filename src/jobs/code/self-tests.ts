import type { Brief } from "../../core/brief.js";
import { hasCode } from "../../core/errors.js";
import type { Context } from "../../core/roles.js";
import { ask, defectOf } from "../../prompts/ask.js";
import { briefSections } from "../../prompts/prompt.js";
import type { Language, Runner, Subjects } from "./language.js";
import { depthOf, masked, mentions } from "./source.js";

const ASSERTION =
  /^\s*(?:[-*] |\d+[.)] )?`?((?:assert\b|assert_(?:eq|ne)!|console\.assert\b).*?)`?$/;

interface SelfTests {
  tests: string[];
  /** The function that they test. */
  entry: string | undefined;
}

/** The assertions in a text, each whole, however many lines it takes. */
function assertionsIn(text: string, language: Language): string[] {
  const lines = text.split(/\r\n?|\n/);
  const found = lines.flatMap((line, index) => {
    let code = ASSERTION.exec(line)?.[1];
    if (!code) return [];
    for (const next of lines.slice(index + 1, index + 30)) {
      if (depthOf(masked(code, language)) <= 0) break;
      code += `\n${next}`;
    }
    return language.braces && !masked(code, language).trimEnd().endsWith(";")
      ? `${code}\n;`.replace(/\)\n;$/, ");")
      : code;
  });
  return [...new Set(found)];
}

/** The tests that parse, and that use no name but those of the function under test and the task. */
export async function soundTests(
  tests: readonly string[],
  known: Subjects,
  runner: Runner,
  signal: AbortSignal,
): Promise<SelfTests> {
  const inspections = tests.length > 0 ? await runner.inspect(tests, false, signal) : [];
  // With no name in the task, the tests choose it, and the solution is told.
  const entry =
    known.entry ??
    inspections.find(({ problem, freeNames }) => !problem && freeNames.length > 0)?.freeNames[0];
  const sound = tests.filter((test, index) => {
    const { problem, freeNames = [] } = inspections[index] ?? { problem: "not inspected" };
    return (
      !problem &&
      entry &&
      mentions(test, entry) &&
      freeNames.every((name) => name === entry || known.names.includes(name))
    );
  });
  return { tests: sound, entry };
}

/** Asks for tests. The model sees the task, and never a solution. */
export async function writeSelfTests(
  brief: Brief<string>,
  count: number,
  known: Subjects,
  language: Language,
  runner: Runner,
  context: Context,
): Promise<SelfTests> {
  const call = `${known.entry ?? "function_name"}(…)`;
  const form = language.assertion({ call, expected: "…" }, false);
  try {
    return await ask<SelfTests>(context, {
      name: "self-tests",
      prompt: [
        ...briefSections(brief),
        `Do not solve the task. Write ${count} different ${language.title} tests of it, edge cases included, and only where the task leaves no doubt of the answer. Put each on one line, with literal values, in this form:\n${form}`,
      ],
      async read(reply) {
        // A list that was cut off loses its last line, which may be half a number.
        const text = reply.finish === "length" ? reply.text.replace(/[^\n]*$/, "") : reply.text;
        const assertions = assertionsIn(text, language);
        const { tests, entry } = await soundTests(assertions, known, runner, context.signal);
        if (tests.length > 0) return { value: { tests: tests.slice(0, count), entry } };
        return { unreadable: defectOf(reply) ?? "it held no valid test in that form" };
      },
    });
  } catch (error) {
    if (!hasCode(error, "unreadable")) throw error;
    context.notice(`${error.message} Going on without self-tests.`);
    return { tests: [], entry: known.entry };
  }
}
