import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Isolation, Program } from "../../../sandbox/isolation.js";
import { runSandboxed } from "../../../sandbox/sandbox.js";
import type { Inspection, Language } from "../language.js";
import { type HarnessMessage, requireStarted, toReport } from "../report.js";
import { askTool, cannotJudge, isolationFor } from "../toolchain.js";

const HARNESS = fileURLToPath(new URL("./harness", import.meta.url));
/** Prints the real interpreter, not a version manager's slow shim, and where its files are. */
const LOCATE =
  "import sys; assert sys.version_info >= (3, 9); print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')";

async function locatePython(): Promise<string[] | undefined> {
  const found =
    (await askTool("python3", "-I", "-c", LOCATE)) ?? (await askTool("python", "-I", "-c", LOCATE));
  return found?.split(/\r?\n/);
}

function native(isolation: Isolation, [executable = "", ...prefixes]: string[]): Program {
  const reusable = isolation === "bubblewrap";
  // Parts of each prefix, as the prefix itself may be a home folder.
  const parts = [...new Set(prefixes)].flatMap((prefix) =>
    ["bin", "lib", "lib64", "pyvenv.cfg"].map((part) => join(prefix, part)),
  );
  return {
    isolation,
    command: [executable, "-s", "-B", join(HARNESS, "serve.py"), reusable ? "many" : "one"],
    reads: [HARNESS, ...parts],
    // A verdict must not depend on the order of a set. Threads of numeric libraries reserve much memory.
    env: { PYTHONHASHSEED: "0", PYTHONUTF8: "1", OPENBLAS_NUM_THREADS: "1" },
    reusable,
  };
}

/** CPython compiled to WebAssembly, which needs nothing installed. */
function pyodide(): Program {
  const folder = dirname(createRequire(import.meta.url).resolve("pyodide/package.json"));
  const script = fileURLToPath(new URL("./pyodide.cjs", import.meta.url));
  return {
    isolation: "restricted",
    command: [script, folder, HARNESS],
    reads: [script, folder, HARNESS],
    reusable: true,
  };
}

export const python: Language = {
  title: "Python",
  tags: ["python", "py", "python3", "py3"],
  definition:
    /^(?:(?:async +)?def +(\w+) *[([]|class +(\w+) *[(:[]|([A-Za-z_]\w*) *(?::[^=\n]+)?= *[^=\s])/,
  imports: /^(import [\w.]+( as \w+)?(, *[\w.]+( as \w+)?)* *(#.*)?$|from [\w.]+ import )/,
  lead: /^@\w/,
  opaque: /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|(?<!\\)(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g,
  braces: false,

  assertion({ call, expected }, lenient) {
    const value = { true: "True", false: "False", null: "None" }[expected] ?? expected;
    const decimals = lenient ? /^-?\d+\.(\d{2,9})$/.exec(value)?.[1]?.length : undefined;
    if (decimals) return `assert round(${call}, ${decimals}) == ${value}`;
    return /^-?\d+\.\d+$/.test(value) && lenient
      ? `assert round(${call}, 9) == round(${value}, 9)`
      : `assert ${call} == ${value.includes(",") && !/^[[({'"]/.test(value) ? `(${value})` : value}`;
  },

  // JSON's strings are also Python's.
  doctest: (source, shown) => `assert_doctest(${JSON.stringify(source)}, ${JSON.stringify(shown)})`,

  async runner(sandbox, limits) {
    const [isolation, located] = await Promise.all([
      isolationFor(sandbox),
      sandbox === "restricted" ? undefined : locatePython(),
    ]);
    if (!located && (sandbox === "bubblewrap" || sandbox === "none")) {
      throw cannotJudge(
        "Python 3.9 or later is not on the PATH. Install it, or use --sandbox restricted, which brings its own.",
      );
    }
    const program = located && isolation !== "restricted" ? native(isolation, located) : pyodide();
    return {
      isolation: program.isolation,
      async inspect(tests, whole, signal) {
        const job = { inspect: tests, whole };
        const outcome = await runSandboxed<Inspection>(program, job, limits, signal);
        requireStarted(outcome);
        const unread = { problem: "Python could not read them.", freeNames: [] };
        return tests.map((_, index) => outcome.messages[index] ?? unread);
      },
      test: async (job, signal) =>
        toReport(await runSandboxed<HarnessMessage>(program, job, limits, signal), limits),
    };
  },
};
