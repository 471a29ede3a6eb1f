import { usageError } from "../core/errors.js";
import type { ModelLike } from "../core/model.js";
import type { Context } from "../core/roles.js";
import { ask, defectOf } from "../prompts/ask.js";
import { choiceSchema, readOption } from "../prompts/options.js";
import type { Prompt } from "../prompts/prompt.js";

/** A longer option costs too much to write out, and may be more than a provider takes in an enum. */
const MAX_NAMED_CHARS = 80;

export interface ChooseOptions<Option extends string = string> {
  /** The question. In a list, each `{ label, text }` is quoted as data, and each string is your own words. */
  prompt: string | Prompt;
  options: readonly Option[];
  /** The prompt or the instructions show the options already, so they are not listed again. */
  isListed?: boolean;
  /** The system prompt: what is the same for every such choice, and so is read once. */
  instructions?: string;
  /** Defaults to the role's model. */
  model?: ModelLike;
  temperature?: number;
}

export interface Choice<Option extends string = string> {
  option: Option;
  /** Its first place in `options`. */
  index: number;
  /** Among the options, if the model gives one. It is the model's own, and not a rate of being right. */
  probability?: number;
}

/**
 * Has a model pick one of some options, in a call that is journaled under `name`. A lone option
 * costs no call. Throws `unreadable` if the model names none in three tries.
 *
 * @example
 * ```ts
 * import { type Critic, choose } from "reflexion-ts";
 *
 * const isPolite: Critic = async ({ output }, context) => {
 *   const prompt = [{ label: "Reply", text: output }, "What is the tone of the reply?"];
 *   const { option } = await choose(context, "tone", { prompt, options: ["polite", "rude"] });
 *   return option === "polite";
 * };
 * ```
 */
export async function choose<const Option extends string>(
  context: Context,
  name: string,
  question: ChooseOptions<Option>,
): Promise<Choice<Option>> {
  const { prompt, options, isListed, instructions, model, temperature } = question;
  const isOption = (option: unknown): boolean => typeof option === "string" && option.trim() !== "";
  if (!Array.isArray(options) || options.length === 0 || !options.every(isOption))
    throw usageError(`The choice "${name}" needs \`options\`: one or more texts, none empty.`);
  const distinct = [...new Set<Option>(options)];
  const choiceOf = (at: number): Choice<Option> => {
    const option = distinct[at] as Option;
    return { option, index: options.indexOf(option) };
  };
  if (distinct.length === 1) return choiceOf(0);

  const isNumbered =
    !isListed && distinct.some((each) => each.length > MAX_NAMED_CHARS || /["\n]/.test(each));
  const names = distinct.map((option, at) => (isNumbered ? `${at + 1}` : option));
  const lines = distinct.map((option, at) =>
    isNumbered ? `${names[at]}. ${option.replaceAll("\n", "\n   ")}` : option,
  );
  return ask<Choice<Option>>(context, {
    name,
    model,
    temperature,
    system: instructions,
    prompt: [
      ...[prompt].flat(),
      !isListed && { label: "Options", text: lines.join("\n") },
      `Reply with ${isNumbered ? "the number of " : ""}the best option alone.`,
    ],
    schema: choiceSchema(names),
    read(reply) {
      const { text, probability } = reply;
      const defect = defectOf(reply);
      const at = names.indexOf(readOption(text, names) as string);
      if (defect || at < 0) return { unreadable: defect ?? "it was not one of the options" };
      return { value: { ...choiceOf(at), ...(probability !== undefined && { probability }) } };
    },
  });
}
