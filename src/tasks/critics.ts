// What judges a row.
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import type { AnyCritic } from "../critics/basic.js";
import { allOf } from "../critics/combinators.js";
import { command } from "../critics/command.js";
import { rubric } from "../critics/rubric.js";
import { solve } from "../solve.js";
import type { BatchOptions } from "./options.js";
import type { Row } from "./row.js";

/** `check` and `rubric` serve the rows that have none. */
export type RowCritics = Pick<BatchOptions<unknown>, "critic" | "criticFor"> & {
  check?: string | readonly string[];
  rubric?: string;
};

function joined({ where }: Row, make: () => (AnyCritic | undefined)[]): AnyCritic | undefined {
  try {
    const critics = make().filter((critic) => critic !== undefined);
    return critics.length > 1 ? allOf(...critics) : critics[0];
  } catch (error) {
    throw usageError(`${where}: ${messageOf(error)}`, error);
  }
}

const commands = (lines: string | readonly string[] = [], { fields }: Row): AnyCritic[] =>
  [lines].flat().map((line) => command(line, { task: fields }));

/** It decides each retry. Undefined if nothing is named. */
export function visibleCritic(row: Row, options: RowCritics): AnyCritic | undefined {
  const criteria = row.rubric ?? (options.rubric ? [options.rubric] : undefined);
  return joined(row, () => [
    options.criticFor ? options.criticFor(row.fields) : options.critic,
    ...commands(row.check ?? options.check, row),
    criteria && rubric(criteria),
  ]);
}

/** It only grades, by `isRight` and the row's hidden checks. Undefined if there is neither. */
export function hiddenCritic(row: Row, isRight?: AnyCritic): AnyCritic | undefined {
  return joined(row, () => [isRight, ...commands(row.hiddenCheck, row)]);
}

/** The verdict of a critic that the run did not see. Null if it could not judge. */
export async function grade(
  row: Row,
  critic: AnyCritic,
  output: unknown,
  signal?: AbortSignal,
): Promise<boolean | null> {
  const { status } = await solve(row.task, {
    actor: () => output,
    critic,
    strategy: "single",
    signal,
  });
  return status === "unjudged" ? null : status === "passed";
}

export async function passesHiddenChecks(
  row: Row,
  output: unknown,
  signal?: AbortSignal,
): Promise<boolean> {
  const critic = hiddenCritic(row);
  const passed = critic ? await grade(row, critic, output, signal) : true;
  if (passed === null)
    throw new ReflexionError("unjudged", `${row.where}: its hidden check could not be run.`);
  return passed;
}
