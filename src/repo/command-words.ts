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

/** A linter, formatter or type checker, and nothing else: it runs no tests, and is never flaky. */
export function isStaticCheck(command: string): boolean {
  const checker =
    /\b(tsc|eslint|biome|oxlint|prettier|ruff|mypy|pyright|flake8|pylint|black|clippy|fmt|vet|lint|type-?check)\b/;
  return command.split(/&&|\|\||[;\n]/).every((part) => checker.test(part));
}
