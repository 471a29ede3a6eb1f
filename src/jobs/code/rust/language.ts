import { join } from "node:path";
import { bubblewrapProblem } from "../../../sandbox/bubblewrap.js";
import { type Program, READY } from "../../../sandbox/isolation.js";
import { runSandboxed, type SandboxOutcome } from "../../../sandbox/sandbox.js";
import type { Inspection, Language } from "../language.js";
import {
  breachWords,
  failedToLoad,
  type HarnessMessage,
  requireStarted,
  toReport,
} from "../report.js";
import { depthOf, masked } from "../source.js";
import { askTool, cannotJudge, isolationFor } from "../toolchain.js";
import { RUST_OPAQUE, toCrate } from "./crate.js";

const KEYWORDS =
  /^(true|false|as|mut|let|if|else|ref|in|for|match|move|[iu](8|16|32|64|128|size)|f32|f64|char|bool|str|_)$/;

/** Lower-case names that are no macro, method, path, keyword or closure parameter. */
function freeNamesOf(test: string): string[] {
  const code = masked(test, rust);
  const bound: string[] =
    code
      .match(/\|[^|]*\||\b(let|fn|for|mod) (mut )?\w+|\buse [^;]*/g)
      ?.join(" ")
      .match(/\w+/g) ?? [];
  const names = code.match(/(?<![\w.]|::|#\[)[a-z_]\w*\b(?!!|::|:| {3})/g) ?? [];
  return [...new Set(names)].filter((name) => !KEYWORDS.test(name) && !bound.includes(name));
}

export const rust: Language = {
  title: "Rust",
  tags: ["rust", "rs"],
  definition:
    /^(?:pub(?:\([a-z]+\))? +)?(?:(?:const +|async +|unsafe +)?fn +(\w+)|(?:struct|enum|trait) +([A-Z]\w*)|(?:const|static|type) +(\w+) *[:=<])/,
  imports: /^(pub )?use \w+::/,
  lead: /^#\[/,
  opaque: RUST_OPAQUE,
  braces: true,

  assertion({ call, expected }, lenient) {
    const decimals = lenient ? /^-?\d+\.(\d+)$/.exec(expected)?.[1]?.length : undefined;
    if (!decimals) return `assert_eq!(${call}, ${expected});`;
    const format = `"{:.${decimals === 1 ? 6 : Math.min(decimals, 9)}}"`;
    return `assert_eq!(format!(${format}, ${call}), format!(${format}, ${expected}));`;
  },

  async runner(sandbox, limits) {
    const [isolation, sysroot] = await Promise.all([
      isolationFor(sandbox),
      askTool("rustc", "--print", "sysroot"),
    ]);
    if (!sysroot)
      throw cannotJudge("rustc is not on the PATH. Install Rust, from https://rustup.rs.");
    if (isolation === "restricted") {
      const why = (await bubblewrapProblem()) ?? "Leave out --sandbox restricted.";
      throw cannotJudge(
        `Compiled code can be isolated only by bubblewrap. ${why} Or, to run it with your own rights, use --sandbox none.`,
      );
    }

    /** The compiler runs in the sandbox too, as a macro can read any file. */
    const compile = <Message>(
      source: string,
      flags: string,
      then: string,
      signal: AbortSignal,
    ): Promise<SandboxOutcome<Message>> => {
      const script = `head -c ${Buffer.byteLength(source)} > main.rs && "$0" --edition 2021 -A warnings ${flags} main.rs && printf '\\n${READY}%s\\n' "$REFLEXION_TOKEN" && unset REFLEXION_TOKEN && exec ${then}`;
      const program: Program = {
        isolation,
        command: ["/bin/sh", "-c", script, join(sysroot, "bin", "rustc")],
        reads: [join(sysroot, "bin"), join(sysroot, "lib")],
        preamble: source,
      };
      return runSandboxed(program, {}, limits, signal);
    };

    const inspect = async (
      tests: string,
      whole: boolean,
      signal: AbortSignal,
    ): Promise<Inspection> => {
      // cfg(any()) code is only parsed. Macro arguments are not, so asserts become plain calls.
      const body = tests.replace(/\bassert(_eq|_ne)?!/g, "check").replace(/^#!\[.*|^\/\/!.*/gm, "");
      const balanced = whole || depthOf(masked(tests, rust)) === 0;
      const outcome = await compile(
        `#[cfg(any())] fn tests() {\n${body}\n}`,
        "--crate-type lib --emit metadata",
        "head -n 1",
        signal,
      );
      const error = /^error.*/m.exec(outcome.printed)?.[0];
      if (!error) requireStarted(outcome);
      const empty =
        whole && toCrate("", tests).total === 0
          ? "they hold no assertion and no #[test]. Add one."
          : undefined;
      return {
        freeNames: freeNamesOf(tests),
        problem: error || !balanced ? `${error}. Correct it.` : empty,
      };
    };

    return {
      isolation,
      async inspect(tests, whole, signal) {
        const inspections: Inspection[] = [];
        for (const each of tests) inspections.push(await inspect(each, whole, signal));
        return inspections;
      },
      async test({ source, tests }, signal) {
        const outcome = await compile<HarnessMessage>(
          toCrate(source, tests).text,
          "-C debuginfo=0 -C prefer-dynamic -C rpath",
          "./main",
          signal,
        );
        if (
          /^error: (linker|linking with)/m.test(outcome.printed) &&
          !/undefined (reference|symbol)/.test(outcome.printed)
        ) {
          throw cannotJudge(
            "Rust cannot link here. Install a C toolchain, such as the package build-essential.",
          );
        }
        if (outcome.started || !(outcome.breach || /^error/m.test(outcome.printed)))
          return toReport(outcome, limits);
        if (outcome.breach) return failedToLoad(`${breachWords(outcome, limits)} while compiling.`);
        const footers = /^(error: aborting|For more information|Some errors).*/gm;
        return failedToLoad(outcome.printed.replace(footers, ""));
      },
    };
  },
};
