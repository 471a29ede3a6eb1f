import type { Document } from "../core/brief.js";
import { correctionAfter } from "../core/correction.js";
import { defineCritic, onlyReads, traitsOf } from "../core/critic-traits.js";
import { usageError } from "../core/errors.js";
import { hash, hashAttachment } from "../core/hash.js";
import type { NoOptions } from "../core/options.js";
import type { Actor, Shorten } from "../core/roles.js";
import type { Roles } from "../core/run.js";
import type { Settings } from "../core/run-frame.js";
import { plural } from "../core/text.js";
import { rubric } from "../critics/rubric.js";
import { validatorFor } from "../critics/schema.js";
import { modelActor } from "../roles/actor.js";
import { valuesOf } from "../roles/enum-output.js";
import { modelReflector, modelSummariser } from "../roles/reflector.js";
import { conforming } from "../roles/typed-output.js";
import type { RunClaim } from "../store/store.js";
import { withoutWrapped } from "../store/upgrade/identity.js";
import { documentsOf } from "./brief.js";
import {
  type OptionsIn,
  type OWN_ROLE_OPTIONS,
  ROLE_OPTIONS,
  type SolveOptions,
} from "./options.js";

/** Only an output that fits the schema reaches it. Stored runs hold its identity. */
const SCHEMA_ALONE = defineCritic(() => ({ passed: true, formOnly: true }), {
  identity: "alwaysPass",
});

export interface ResolvedRoles<Task> {
  roles: Omit<Roles<Task, unknown>, "strategy">;
  documents: Document[];
  /** The outputs that the schema allows, as examples hold them, if it lists them. */
  labels?: string[];
  /** An actor whose output is this one of an example. */
  answering(label: string): Actor<Task, unknown>;
  /** What a stored run must share with a call that resumes it. `marked` has the options whose rows say so. */
  identityOf(task: Task, marked?: object): Pick<RunClaim, "identity" | "formerIdentity">;
}

/** Gives every role that the caller left open its default. */
export async function resolveRoles<Task>(
  options: OptionsIn<typeof ROLE_OPTIONS & typeof OWN_ROLE_OPTIONS, Task>,
  { models, threshold, maxTrials, program, isMeasurement }: Settings,
): Promise<ResolvedRoles<Task>> {
  const {
    strategy = ROLE_OPTIONS.strategy.default,
    reflectionWindow = ROLE_OPTIONS.reflectionWindow.default,
    documents: given = [],
    reflector,
    actor,
    critic,
    schema,
    inputSchema: _inputSchema,
    template: _template,
    instructions,
    stepByStep,
    wholeReply,
    draft,
    firstTrial,
    maxError,
    isLabelled: _isLabelled,
    ...unread
  } = options;
  unread satisfies NoOptions;

  const validator = schema === undefined ? undefined : await validatorFor(schema);
  if (!actor && !models.actor && !onlyCritiques({ ...options, budget: { trials: maxTrials } })) {
    throw usageError(
      'Nothing would do the task. Pass a `model`, such as "ollama:qwen3", or an `actor`.',
    );
  }
  if (maxError !== undefined && critic && traitsOf(critic).basis === "human")
    throw usageError(
      "With approval, a person sees every output, so --max-error has nothing to decide. Leave out one of them.",
    );
  // A model's opinion of its own work is no evidence.
  const judgesForm = validator !== undefined || maxError !== undefined;
  if (!critic && !judgesForm && !models.critic) {
    throw usageError("Nothing would judge the output. Pass a `critic`, a `schema` or a `model`.");
  }
  const lead = (critic && traitsOf(critic).lead) ?? 1;
  if (lead > (strategy === "single" ? 1 : maxTrials)) {
    throw usageError(
      `An answer cannot lead by ${lead} votes in ${strategy === "single" ? "a single trial. Use another strategy" : `${plural(maxTrials, "trial")}. Raise --max-trials (library: budget.trials)`}.`,
    );
  }
  const typed = (plain: Actor<Task, unknown>): Actor<Task, unknown> =>
    validator ? conforming(plain, validator) : plain;
  const keepsProse = !validator && (!critic || onlyReads(critic));
  const opening = { instructions, stepByStep, validator };
  const main = actor ? typed(actor) : modelActor({ ...opening, wholeReply, keepsProse });
  const first = draft === undefined ? main : typed(() => draft);
  const roles: ResolvedRoles<Task>["roles"] = {
    actor(input, context) {
      const correction = correctionAfter(input.trials);
      if (correction) return typed(() => correction.output)(input, context);
      if (context.trial > 1) return main(input, context);
      for (const notice of validator?.notices ?? []) context.notice(notice);
      return first(input, context);
    },
    // An output that does not match the schema fails before it reaches a critic.
    critic: critic ?? (judgesForm ? SCHEMA_ALONE : rubric()),
    reflector: reflector ?? (models.reflector && modelReflector(actor ? undefined : opening)),
    summariser: models.reflector && modelSummariser,
    shorten: (actor as { shorten?: Shorten } | undefined)?.shorten,
    reflectionWindow,
    firstTrial,
    setUp: {
      ...(program && { program }),
      ...(isMeasurement && { isMeasurement }),
      ...(instructions && { instructions }),
      ...(draft !== undefined && { draft }),
      ...(validator?.json && { schema: validator.json }),
    },
  };
  const documents = documentsOf(given);

  const identityOf: ResolvedRoles<Task>["identityOf"] = (task, marked = {}) => {
    const own = traitsOf(roles.critic).identity;
    // Stored runs hold the hashes of these parts, so their forms never change.
    const parts = {
      task,
      documents: documents.map(({ text, attachment }) =>
        attachment ? hashAttachment(attachment) : text,
      ),
      critic: [own, threshold],
      schema: validator?.json,
      model: [models.actor?.id, models.critic?.id, models.reflector?.id, models.escalateTo?.id],
      instructions: [instructions, stepByStep || undefined],
      strategy: typeof strategy === "string" ? strategy : "custom",
      draft: [draft, firstTrial?.output],
    };
    const others = Object.entries(marked).filter(
      ([name]) => !(name in parts || MERGED.includes(name)),
    );
    const identity = Object.fromEntries(
      [...Object.entries(parts), ...others].map(([name, part]) => [name, hash(part)]),
    );
    return {
      identity,
      formerIdentity: { ...identity, critic: hash([withoutWrapped(own), threshold]) },
    };
  };
  const values = validator && valuesOf(validator);
  const answering = (label: string): Actor<Task, unknown> =>
    typed(() => (values?.has(label) ? values.get(label) : label));
  return { roles, documents, identityOf, answering, labels: values && [...values.keys()] };
}

/** Options that are within another's part of an identity. */
const MERGED = [
  "threshold",
  "criticModel",
  "reflectorModel",
  "escalateTo",
  "stepByStep",
  "firstTrial",
];

/** Whether the given first trial is the only one, so that no actor is needed. */
export function onlyCritiques(
  options: Pick<SolveOptions<never, unknown>, "draft" | "firstTrial" | "strategy" | "budget">,
): boolean {
  const given = options.draft !== undefined || options.firstTrial !== undefined;
  return given && (options.strategy === "single" || options.budget?.trials === 1);
}
