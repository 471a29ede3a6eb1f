import { defineCritic } from "../../core/critic-traits.js";
import { usageError } from "../../core/errors.js";
import type { Stop } from "../../core/strategy.js";
import type { Trial } from "../../core/trial.js";
import { allOf } from "../../critics/combinators.js";
import { rubric } from "../../critics/rubric.js";
import type { JobOptions, Prepared, Resources } from "../../run/job.js";
import { PERSONAS, researchActor } from "./actor.js";
import { checkFindings } from "./critic.js";
import { type Gathered, toSection } from "./evidence.js";
import type { Findings } from "./findings.js";
import type { RESEARCH_OPTIONS, ResearchOptions } from "./options.js";
import { takeRetriever } from "./retriever.js";

export { toMarkdown as format, uncheckedLines as report } from "./markdown.js";

export async function prepare(
  _question: string,
  options: JobOptions<ResearchOptions, typeof RESEARCH_OPTIONS>,
  resources: Resources,
): Promise<Prepared<ResearchOptions>> {
  if (!options.model && !options.parent)
    throw usageError('Nothing would answer. Pass a `model`, such as "ollama:qwen3".');
  const { retriever, roots, rest } = await takeRetriever(options, resources);
  const { persona, words, evidenceTokens, judge, rubric: criteria, critic, ...shared } = rest;
  const actor = researchActor({
    retriever,
    persona: shared.instructions ?? PERSONAS[persona],
    words,
    evidenceTokens,
    hasJudge: judge === "model",
  });
  const check = defineCritic(checkFindings, {
    identity: ["research", persona, words, roots, options.filter],
  });
  const review =
    criteria &&
    rubric<string, Findings>(criteria, {
      evidence: ({ output, state }) => citedText(output, state as Gathered),
    });
  const others = [review || [], critic ?? []].flat();
  return {
    options: { ...shared, actor, critic: others.length > 0 ? allOf(check, ...others) : check },
    stopAfter: nothingNew,
    trackedAs: "research",
    // A trial mostly fails for want of a passage, which is no mistake to learn from.
    lessonDefaults: { learn: false },
  };
}

/** Another round needs something new to read, or something to correct. */
function nothingNew({ state }: Trial<unknown>): Stop | undefined {
  const { searched, queries, isComplete, hasUnread } = state as Gathered;
  if (searched.length === 0 || isComplete || hasUnread || queries.length > 0) return undefined;
  return {
    stop: "stalled",
    message: "The answer is incomplete, and there is nothing new to search for.",
  };
}

function citedText({ citations }: Findings, { sources }: Gathered): string {
  const sections = citations.flatMap(({ n }) => sources[n - 1] ?? []).map(toSection);
  return sections.map(({ label, text }) => `${label} ${text}`).join("\n\n");
}
