import type { Reply } from "../core/model.js";
import type { Actor } from "../core/roles.js";
import { CUT_OFF } from "../core/run.js";
import { type Act, attempt, giveUp } from "../core/trial.js";
import type { Validator } from "../critics/schema.js";
import { previewAnswer, readGiveUp, splitAnswer } from "../prompts/answer.js";
import { ask, defectOf, type Reading } from "../prompts/ask.js";
import { advice, failures, giveUpOffer, isRetry } from "../prompts/experience.js";
import { withoutFence } from "../prompts/fenced-answer.js";
import {
  briefSections,
  documentSections,
  examplesSection,
  exampleTurns,
  withoutExampleLabel,
} from "../prompts/prompt.js";
import { answerForm, readTyped } from "./typed-output.js";

const STEP_BY_STEP =
  "Think step by step, briefly. Then give the answer alone, once, between <answer> and </answer>.";

const ALONE = "Reply with the answer to the task alone.";
// After a failure a small model talks about its mistake, and the check would get the talk.
const ALONE_AGAIN = "Reply with the new answer alone, with no remarks or explanation of it.";
const AS_EXAMPLES =
  "Answer the next task in the same form as those right answers, and add nothing.";

interface ModelActorOptions {
  /** The actor's persona: its system prompt. */
  instructions?: string;
  stepByStep?: boolean;
  wholeReply?: boolean;
  /** No program reads the output. */
  keepsProse?: boolean;
  validator?: Validator;
}

/** A model that answers in text or, with a validator, in JSON. */
export function modelActor(options: ModelActorOptions): Actor<unknown, unknown> {
  const { instructions, stepByStep, validator } = options;
  const form = validator && answerForm(validator);

  return (input, context) => {
    const startPreview = (): ((text: string) => void) =>
      stepByStep ? previewAnswer(context.preview) : context.preview;
    let preview = startPreview();
    const own = input.documents.filter(({ isShared }) => !isShared);
    // Turns would show answers with no reasoning, or be taken for a part of the user's own chat.
    const asTurns =
      form &&
      !stepByStep &&
      !input.messages &&
      input.examples?.some(({ isStanding }) => isStanding);
    return ask(context, {
      name: "answer",
      system: asTurns ? [instructions ?? [], form].flat().join("\n\n") : instructions,
      // What is constant comes first, so that a server can keep it, and the task comes last.
      prompt: [
        ...documentSections(input.documents.filter(({ isShared }) => isShared)),
        !asTurns && form,
        stepByStep ? STEP_BY_STEP : !form && !input.examples && ALONE,
        ...advice(input),
        ...(asTurns ? [exampleTurns(input.examples ?? [])] : examplesSection(input.examples)),
        input.examples && !form && !stepByStep && AS_EXAMPLES,
        ...briefSections({ ...input, documents: own, examples: undefined }, true),
        giveUpOffer(input),
        ...failures(input),
        isRetry(input) && (stepByStep ? STEP_BY_STEP : !form && ALONE_AGAIN),
      ],
      schema: stepByStep ? undefined : validator?.json,
      onText(text) {
        if (text !== undefined) return preview(text);
        context.preview(undefined);
        preview = startPreview();
      },
      read: (reply) =>
        read({ ...reply, text: withoutExampleLabel(reply.text, input.examples) }, options),
    });
  };
}

async function read(
  reply: Reply,
  { stepByStep, wholeReply, keepsProse, validator }: ModelActorOptions,
): Promise<Reading<Act<unknown>>> {
  const split = stepByStep ? splitAnswer(reply.text) : { answer: reply.text, trace: "" };
  // Only blank lines go from the start: the first line's indentation may matter.
  const answer = (split?.answer ?? "").replace(/^\s*\n|^ (?=\S)/, "").trimEnd();
  const details = split?.trace ? { trace: split.trace } : {};
  if (reply.finish === "length")
    return { value: attempt(answer, { ...details, failure: CUT_OFF }) };
  const defect = defectOf(reply);
  if (defect) return { unreadable: defect };

  const reason = readGiveUp(split ? answer : reply.text);
  if (reason) return { value: giveUp(reason) };
  if (!split) return { unreadable: "it had no answer between <answer> and </answer>" };
  const unfenced = withoutFence(answer, keepsProse);
  if (!unfenced) return { unreadable: "its code block was empty" };
  const text = wholeReply ? answer : unfenced;
  if (validator) {
    const isText = validator.json?.type === "string";
    const { output, failure } = await readTyped(isText ? text : answer, validator);
    return { value: attempt(output, { ...details, ...(failure && { failure }) }) };
  }
  return { value: attempt(text, details) };
}
