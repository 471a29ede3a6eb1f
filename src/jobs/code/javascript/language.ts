import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { messageOf } from "../../../core/errors.js";
import type { Program } from "../../../sandbox/isolation.js";
import { runSandboxed } from "../../../sandbox/sandbox.js";
import type { Inspection, Language } from "../language.js";
import { failedToLoad, type HarnessMessage, toReport } from "../report.js";
import { cannotJudge, isolationFor } from "../toolchain.js";
import { prepareSolution, prepareTests } from "./prepare.js";
import { typeErrors } from "./type-check.js";

const HARNESS = ["harness.cjs", "reporter.cjs", "assertions.cjs"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);

function inspect(tests: string, typed: boolean, whole: boolean): Inspection {
  try {
    const { freeNames, problem } = prepareTests(tests, typed);
    return { freeNames, problem: whole ? problem : undefined };
  } catch (error) {
    return { freeNames: [], problem: `${messageOf(error)}. Correct it.` };
  }
}

/** TypeScript is run with its types removed. */
function dialect(title: string, tags: string[], typed: boolean): Language {
  return {
    title,
    tags,
    definition:
      /^(?:export +(?:default +)?)?(?:(?:async +)?function[ *]+([\w$]+)|(?:abstract +)?(?:class|interface|enum) +([\w$]+)(?![\w$])[^.]*$|(?:const|let|var|type) +([\w$]+) *[:=<])/,
    imports: /^(import .*(["'];?|\{)$|(const|let|var) .*= *require\()/,
    lead: /^@\w/,
    opaque:
      /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|(?<!\\)(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|\/(?<=[(,=:!&|?] *\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\//g,
    braces: true,

    assertion({ call, expected }, lenient) {
      const value = { True: "true", False: "false" }[expected] ?? expected;
      const decimals = lenient ? /^-?\d+\.(\d+)$/.exec(value)?.[1]?.length : undefined;
      if (!decimals) return `assert.deepStrictEqual(${call}, ${value});`;
      const digits = decimals === 1 ? 9 : Math.min(decimals, 9);
      return `assert.strictEqual((${call}).toFixed(${digits}), (${value}).toFixed(${digits}));`;
    },

    ...(typed && { typeErrors }),

    async runner(sandbox, limits) {
      const isolation = await isolationFor(sandbox);
      const script = [
        `--max-old-space-size=${limits.memoryMb}`,
        `--test-reporter=${pathToFileURL(HARNESS[1] as string)}`,
        HARNESS[0] as string,
      ];
      const program: Program =
        isolation === "restricted"
          ? { isolation, command: script, reads: HARNESS }
          : {
              isolation,
              command: [process.execPath, ...script],
              reads: [...HARNESS, process.execPath, join(dirname(process.execPath), "../lib")],
            };
      return {
        isolation,
        inspect: async (tests, whole) => tests.map((each) => inspect(each, typed, whole)),
        async test({ source, tests }, signal) {
          const { problem } = inspect(tests, typed, true);
          if (problem) throw cannotJudge(`The tests cannot be run: ${problem}`);
          let solution: string;
          try {
            solution = prepareSolution(source, typed);
          } catch (error) {
            return failedToLoad(`SyntaxError: ${messageOf(error)}`);
          }
          const { code, total, mustAssert, usesNodeTest } = prepareTests(tests, typed);
          const job = { solution, tests: code, total, mustAssert, usesNodeTest };
          return toReport(await runSandboxed<HarnessMessage>(program, job, limits, signal), limits);
        },
      };
    },
  };
}

export const javascript: Language = dialect(
  "JavaScript",
  ["javascript", "js", "mjs", "cjs", "node"],
  false,
);
export const typescript: Language = dialect(
  "TypeScript",
  ["typescript", "ts", "javascript", "js"],
  true,
);
