// A red run may have stopped at its first failure, and then says nothing of the tests after it.
import { runsTests } from "../command-words.js";

/** The flag that has a runner go on. The others are told from within: see `injected/`. */
const GO_ON: [runner: string, flag: string][] = [
  [String.raw`cargo(?: \+\S+)? (?:test|nextest run)`, "--no-fail-fast"],
  [String.raw`(?:\./)?mvnw?`, "--fail-at-end"],
];

/** What pytest, go, TAP, cargo, nextest and Maven print when they leave tests out. */
const STOPPED =
  /^!{3,} .* !{3,}$|^panic: .*|^ *Bail out!.*|\(signal: \d+.*|\d+ tests? (was|were) not run.*|^\[INFO\] .* SKIPPED$/m;

/** `command`, with its runners asked to go on after a failure. */
export function goingOn(command: string): string {
  return GO_ON.reduce(
    (text, [runner, flag]) =>
      /fail-(fast|at-end|never)|\s-f(f|ae|n)\b/.test(command)
        ? text
        : text.replace(
            new RegExp(`(?<=(^|[;&\\n])\\s*(\\w+=\\S* )*)${runner}(?=\\s|$)`, "g"),
            `$& ${flag}`,
          ),
    command,
  );
}

/**
 * Why a red run may have left tests out; undefined if nothing says so. `script` is its command
 * with the package's scripts written out.
 */
export function earlyStop(
  log: string,
  script: string,
  hasFailedTests: boolean,
): string | undefined {
  const said =
    STOPPED.exec(log)?.[0] ??
    // These two say it only by the summary that they leave out.
    (/^error: \d+ targets? failed|Reactor Summary/m.test(log)
      ? undefined
      : /^error: test failed, to rerun.*|mvn <args> -rf :.*/m.exec(log)?.[0]);
  if (said) return `it stopped early (${said.replace(/^[!\s]+|[!\s]+$/g, "").slice(0, 200)})`;
  const steps = script.split("&&").filter((step) => !/^\s*cd\s/.test(step));
  // Failed tests come from a step that runs some. Any step can have given another failure.
  const cut = steps.slice(0, -1).findIndex((step) => !hasFailedTests || runsTests(step));
  return cut < 0
    ? undefined
    : `\`${steps[cut + 1]?.trim()}\` runs only if the steps before it pass. Give each step as a check of its own`;
}
