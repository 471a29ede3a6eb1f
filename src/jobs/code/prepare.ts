import { defineCritic } from "../../core/critic-traits.js";
import { usageError } from "../../core/errors.js";
import { type Result, returnedTrial } from "../../core/result.js";
import { allOf } from "../../critics/combinators.js";
import { rubric } from "../../critics/rubric.js";
import type { JobOptions, Prepared } from "../../run/job.js";
import { onlyCritiques } from "../../run/roles.js";
import { assembling, codeActor } from "./actor.js";
import { type CodeDetails, testCritic } from "./critic.js";
import type { CodeSetup } from "./evidence.js";
import type { Runner } from "./language.js";
import { languageOfFile, languageOfTask, loadLanguage } from "./languages.js";
import type { CODE_OPTIONS, CodeOptions, CodeResult } from "./options.js";
import { limitsOf } from "./sandbox-options.js";
import { stubOf } from "./source.js";

export async function prepare(
  task: string,
  options: JobOptions<CodeOptions, typeof CODE_OPTIONS>,
): Promise<Prepared<CodeOptions>> {
  if (typeof task !== "string")
    throw usageError("The task is text: a description, or a signature with a docstring.");
  const { lang = languageOfTask(task), tests, selfTests, rubric: criteria, ...rest } = options;
  const { sandbox, memoryMb, mayBeUntested = false, typeCheck = true, ...shared } = rest;
  if (!(shared.model ?? shared.actor ?? shared.parent) && !onlyCritiques(shared)) {
    throw usageError(
      'Nothing would write the code. Pass a `model`, such as "ollama:qwen3", or an `actor`.',
    );
  }
  const language = await loadLanguage(lang);
  const review = criteria === undefined ? undefined : rubric<string, string>(criteria);
  const others = [review ?? [], shared.critic ?? []].flat();
  let runner: Promise<Runner> | undefined;
  const setup: CodeSetup = {
    language,
    stub: stubOf(task, language),
    tests,
    selfTests,
    typeCheck,
    hasOtherCritic: others.length > 0,
    mayBeUntested,
    runner() {
      runner ??= language.runner(sandbox, limitsOf({ ...shared, memoryMb }));
      return runner;
    },
  };

  const testing = defineCritic(testCritic(setup), { identity: ["code", lang, tests, selfTests] });
  const actor = shared.actor
    ? assembling(shared.actor, setup)
    : codeActor(setup, shared.instructions);
  const critic = others.length > 0 ? allOf(testing, ...others) : testing;
  return {
    options: { ...shared, actor, critic },
    ...(!shared.actor && { trackedAs: "code", isReply: true }),
  };
}

export function finish(result: Result<unknown>): CodeResult {
  const { details } = (returnedTrial(result)?.verdict ?? {}) as { details?: CodeDetails };
  return { ...(result as Result<string>), sandbox: details?.sandbox ?? null };
}

/** The names of the files tell the language. */
export function completeFlags(
  { lang, tests, out, draft }: Record<string, string | undefined>,
  task: string,
): object {
  const files = [tests, out, draft, task.startsWith("@") ? task : undefined];
  return { lang: lang ?? files.map(languageOfFile).find(Boolean) };
}

export function judgesWithoutModel({ tests, selfTests }: CodeOptions): boolean {
  return tests !== undefined && !selfTests;
}
