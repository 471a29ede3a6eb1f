import { isRecord } from "../core/codec.js";
import { defineCritic } from "../core/critic-traits.js";
import { comparable, isEqual } from "../core/equality.js";
import { usageError } from "../core/errors.js";
import { fingerprint } from "../core/hash.js";
import type { Awaitable, Context, Critic, Submission } from "../core/roles.js";
import { COUNT, checkFields, FUNCTION } from "../core/rules.js";
import { plural } from "../core/text.js";
import { type Judgement, unjudged, type Vote } from "../core/verdict.js";
import { latestVotes, leadIn } from "../core/votes.js";

/** After a model critic, so that only what it passes votes; before a person, who then sees one answer. */
const ORDER = 1.5;

export interface AgreementOptions<Task = unknown, Output = unknown> {
  /** How many more votes an answer needs than any other. Default 2. */
  lead?: number;
  /** What outputs are compared by, such as a query's rows. An output whose key is undefined fails, and has no vote. */
  key?(submission: Submission<Task, Output>, context: Context): Awaitable<unknown>;
}

const countOf = (votes: readonly Vote[]): number =>
  votes.reduce((sum, { count }) => sum + count, 0);

/**
 * Passes the first answer that leads every other by `lead` votes; until then each trial is a fresh
 * sample. Within `allOf`, only the outputs that pass the other critics vote.
 *
 * @example
 * ```ts
 * import { agreement, solve } from "reflexion-ts";
 *
 * const options = { model: "ollama:qwen3", critic: agreement({ lead: 2 }), budget: { trials: 8 } };
 * console.log((await solve("Which is larger, 9.11 or 9.9?", options)).votes);
 * ```
 */
export function agreement<Task = unknown, Output = unknown>(
  options: AgreementOptions<Task, Output> = {},
): Critic<Task, Output> {
  if (!isRecord(options as unknown))
    throw usageError("`agreement` takes options, such as { lead: 2 }.");
  checkFields(options, { lead: COUNT, key: FUNCTION });
  const { lead = 2, key: keyOf = ({ output }) => comparable(output) } = options;
  const critic: Critic<Task, Output> = async (submission, context): Promise<Judgement> => {
    const { output, trials } = submission;
    const compared = await keyOf(submission, context);
    if (compared === undefined)
      return { passed: false, feedback: "This answer could not be compared with others." };
    const key = fingerprint(compared);
    if (key === undefined) {
      return unjudged(
        "Outputs that hold functions or instances of classes cannot be compared. Give `agreement` a `key` that returns plain data.",
      );
    }
    const earlier = latestVotes(trials) ?? [];
    // Stored votes may have keys of another form, so their outputs are compared too.
    const same = earlier.filter(
      (vote) => vote.key === key || (!options.key && isEqual(vote.output, output)),
    );
    const own = { output, key, ...same[0], count: countOf(same) + 1 };
    // Of answers with equal counts, the one that had that count first stays ahead.
    const votes = [...earlier.filter((vote) => !same.includes(vote)), own].sort(
      (a, b) => b.count - a.count,
    );
    const passed = votes[0] === own && leadIn(votes) >= lead;
    const tally = `This answer has ${own.count} of ${plural(countOf(votes), "vote")}`;
    const feedback = passed ? `${tally}.` : `${tally}, and none leads by ${lead}.`;
    return { passed, feedback, votes, tiebreak: own.count };
  };
  return defineCritic(critic, {
    basis: "agreement",
    identity: ["agreement", lead],
    order: ORDER,
    lead,
  });
}
