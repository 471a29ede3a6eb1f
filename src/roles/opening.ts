import type { Brief } from "../core/brief.js";
import type { ActorInput } from "../core/roles.js";
import type { Validator } from "../critics/schema.js";
import { advice } from "../prompts/experience.js";
import {
  briefSections,
  documentSections,
  examplesSection,
  exampleTurns,
  type Prompt,
} from "../prompts/prompt.js";
import { choiceForm, valuesOf } from "./enum-output.js";
import { answerForm } from "./typed-output.js";

export const STEP_BY_STEP =
  "Think step by step, briefly. Then give the answer alone, once, between <answer> and </answer>.";

const ALONE = "Reply with the answer to the task alone.";
const AS_EXAMPLES =
  "Answer the next task in the same form as those right answers, and add nothing.";

export interface OpeningOptions {
  /** The actor's persona: its system prompt. */
  instructions?: string;
  stepByStep?: boolean;
  validator?: Validator;
}

type Recalled = Pick<
  ActorInput<unknown, unknown>,
  "lessons" | "examples" | "instruction" | "shortlist"
>;

/** A prompt as far as the end of its task. */
export interface Opening {
  system?: string;
  prompt: Prompt;
  constant?: Prompt;
}

/**
 * How the model actor's prompts begin, and its reflector's too, so that a server reads that once.
 * What is constant comes first, and the task last.
 */
export function openingFor({
  instructions,
  stepByStep,
  validator,
}: OpeningOptions): (input: Brief<unknown> & Partial<Recalled>) => Opening {
  const values = validator && valuesOf(validator);
  const whole =
    validator && (values ? choiceForm([...values.keys()], validator) : answerForm(validator));

  return (input) => {
    const { documents, examples, lessons = [], instruction, shortlist } = input;
    const form = shortlist && validator ? choiceForm(shortlist, validator) : whole;
    const standing = examples?.filter(({ isStanding }) => isStanding) ?? [];
    // Turns would show answers with no reasoning, or be taken for a part of the user's own chat.
    const asTurns = form && !stepByStep && !input.messages && standing.length > 0;
    const start = (recalled: Recalled): Prompt => [
      ...documentSections(documents.filter(({ isShared }) => isShared)),
      !asTurns && form,
      ...advice(recalled),
      ...(asTurns ? [exampleTurns(recalled.examples ?? [])] : examplesSection(recalled.examples)),
    ];
    return {
      system: asTurns ? [instructions ?? [], form].flat().join("\n\n") : instructions,
      constant: shortlist
        ? documentSections(documents.filter(({ isShared }) => isShared))
        : start({ instruction, lessons: [], examples: standing }),
      prompt: [
        ...start({ instruction, lessons, examples }),
        ...documentSections(documents.filter(({ isShared }) => !isShared)),
        stepByStep ? STEP_BY_STEP : !form && (examples ? AS_EXAMPLES : ALONE),
        ...briefSections({ ...input, documents: [], examples: undefined }, true),
      ],
    };
  };
}
