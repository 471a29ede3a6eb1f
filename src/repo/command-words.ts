// What can be told from the text of a shell command.
import { posix } from "node:path";

const INTERPRETER = /^(.*\/)?(node|tsx|deno|bun|(ba|z)?sh|python[\d.]*|ruby|perl|source|\.)$/;

export function wordsIn(command: string): string[] {
  return Array.from(
    command.matchAll(/"([^"]*)"|'([^']*)'|([^\s"';&|()]+)/g),
    (match) => match.slice(1).find(Boolean) ?? "",
  );
}

/** The scripts that commands run. A program that is itself under test, as in `node app.js`, is not one. */
export function scriptsOf(commands: readonly string[], folder: string): string[] {
  return commands
    .flatMap((command) => command.split(/&&|\|\||[;|\n]/))
    .flatMap((part) => {
      const [program = "", ...args] = wordsIn(part).filter((word) => !/^(-|\w+=|npx$)/.test(word));
      if (!INTERPRETER.test(program)) return program.includes("/") ? program : [];
      return args.filter((script) =>
        /test|check|verif|valid|spec|hold|hidden|\b(ci|run|scripts?)\b|\.sh$/i.test(script),
      );
    })
    .map((path) => posix.join(folder, path));
}

/** The names of test runners, and of linters, formatters and type checkers, as patterns. */
export const RUNNER = /(?<!\bla)test|\b(jest|mocha|ava|spec|tox|nox|make|mvnw?|gradlew?)\b/;
export const CHECKER =
  /\b(tsc|eslint|biome|oxlint|prettier|ruff|mypy|pyright|flake8|pylint|black|clippy|fmt|vet|lint|type-?check)\b/;

export const runsTests = (command: string): boolean =>
  RUNNER.test(command) && !isStaticCheck(command);

/** `command`, with each of a package's `scripts` that it runs written out in its place. */
export function withScripts(command: string, scripts: Record<string, string>): string {
  const call = /\b(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?([\w:.-]+)/g;
  return command.replace(call, (whole, name: string) => {
    if (!Object.hasOwn(scripts, name)) return whole;
    const { [name]: own, ...others } = scripts;
    const steps = [others[`pre${name}`], own, others[`post${name}`]].filter(Boolean);
    return withScripts(steps.join(" && "), others);
  });
}

/** A linter, formatter or type checker, and nothing else: it runs no tests, and is never flaky. */
export function isStaticCheck(command: string): boolean {
  return command.split(/&&|\|\||[;\n]/).every((part) => CHECKER.test(part));
}
