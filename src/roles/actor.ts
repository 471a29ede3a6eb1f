import type { Reply } from "../core/model.js";
import type { Actor } from "../core/roles.js";
import { CUT_OFF } from "../core/run.js";
import { toJson } from "../core/text.js";
import { type Act, attempt, giveUp } from "../core/trial.js";
import { previewAnswer, readGiveUp, splitAnswer } from "../prompts/answer.js";
import { ask, defectOf, type Reading } from "../prompts/ask.js";
import { failures, giveUpOffer, isRetry } from "../prompts/experience.js";
import { withoutFence } from "../prompts/fenced-answer.js";
import { choiceSchema, readOption } from "../prompts/options.js";
import { withoutExampleLabel } from "../prompts/prompt.js";
import { decidingExamples, failedOptions, type Values, valuesOf } from "./enum-output.js";
import { type OpeningOptions, openingFor, STEP_BY_STEP } from "./opening.js";
import { readTyped } from "./typed-output.js";

// After a failure a small model talks about its mistake, and the check would get the talk.
const ALONE_AGAIN = "Reply with the new answer alone, with no remarks or explanation of it.";

interface ModelActorOptions extends OpeningOptions {
  wholeReply?: boolean;
  /** No program reads the output. */
  keepsProse?: boolean;
}

/** A model that answers in text or, with a validator, in JSON. An enum's value it chooses. */
export function modelActor(options: ModelActorOptions): Actor<unknown, unknown> {
  const { stepByStep, validator } = options;
  const opening = openingFor(options);
  const values = validator && valuesOf(validator);

  return async (input, context) => {
    const failed = values ? await failedOptions(values, validator, input.trials) : [];
    // Once an option has failed, memory's view of the task is in doubt too.
    const shortlist = values && failed.length === 0 ? input.shortlist : undefined;
    const offered =
      shortlist ?? (values && [...values.keys()].filter((name) => !failed.includes(name)));
    if (offered?.length === 0) return giveUp("Every option has failed.");

    const startPreview = (): ((text: string) => void) =>
      stepByStep ? previewAnswer(context.preview) : context.preview;
    let preview = startPreview();
    const isLocalChoice = values && context.model?.id.startsWith("local:");
    const examples =
      isLocalChoice && input.examples && !shortlist
        ? decidingExamples(input.examples, failed)
        : input.examples;
    const { prompt, ...start } = opening({ ...input, examples, shortlist });
    return ask(context, {
      name: "answer",
      ...start,
      prompt: [
        ...prompt,
        !values && giveUpOffer(input),
        ...failures(input),
        // The list itself stays as it was, so that nothing before this is read again.
        failed.length > 0 && `These have failed, and are no longer options: ${failed.join(", ")}`,
        isRetry(input) && (stepByStep ? STEP_BY_STEP : !validator && ALONE_AGAIN),
      ],
      schema: stepByStep ? undefined : offered ? choiceSchema(offered) : validator?.json,
      // With the failed options gone a retry cannot repeat itself, so a draw could only lose.
      temperature: isLocalChoice && !stepByStep && failed.length > 0 ? 0 : undefined,
      onText(text) {
        if (text !== undefined) return preview(text);
        context.preview(undefined);
        preview = startPreview();
      },
      read: (reply) =>
        read({ ...reply, text: withoutExampleLabel(reply.text, input.examples) }, options, values),
    });
  };
}

async function read(
  reply: Reply,
  { stepByStep, wholeReply, keepsProse, validator }: ModelActorOptions,
  values?: Values,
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
    const option = values && readOption(answer, [...values.keys()]);
    const json = option ? toJson(values.get(option)) : isText ? text : answer;
    const { output, failure } = await readTyped(json, validator);
    return { value: attempt(output, { ...details, ...(failure && { failure }) }) };
  }
  return { value: attempt(text, details) };
}
