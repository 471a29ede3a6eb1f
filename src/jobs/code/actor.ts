import type { Actor } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import { type Act, attempt, giveUp, toAct } from "../../core/trial.js";
import { readGiveUp } from "../../prompts/answer.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { experience, giveUpOffer } from "../../prompts/experience.js";
import { briefSections } from "../../prompts/prompt.js";
import { type CodeSetup, evidenceFor } from "./evidence.js";
import { extractCode } from "./extract.js";
import { assemble } from "./source.js";

const SHOWN_TEST_CHARS = 4000;

const asFile = (source: string): string => `${source.trimEnd()}\n`;

export function codeActor(
  setup: CodeSetup,
  instructions: string | undefined,
): Actor<string, string> {
  const { language, stub, tests } = setup;
  return async (input, context) => {
    const { entry } = await evidenceFor(input, setup, context);
    return ask(context, {
      name: "code",
      system: instructions,
      prompt: [
        ...briefSections(input),
        // With a signature the tests stay unseen, which makes passing them better evidence.
        {
          label: "Tests",
          text: stub || !tests ? undefined : clip(tests, SHOWN_TEST_CHARS),
          elastic: true,
        },
        giveUpOffer(input, 1),
        ...experience(input),
        `Write the whole ${language.title} solution${entry ? `, which defines ${entry},` : ""} with its imports, using only the standard library. Be concise: reply with one code block, and no tests, examples or explanation.`,
      ],
      onText: context.preview,
      read(reply): Reading<Act<string>> {
        const defect = defectOf(reply);
        if (defect) return { unreadable: defect };
        const reason = readGiveUp(reply.text);
        if (reason) return { value: giveUp(reason) };
        const code = extractCode(reply.text, language, entry);
        if (code === undefined) return { unreadable: `it held no ${language.title} code` };
        return { value: attempt(asFile(assemble(code, stub, language))) };
      },
    });
  };
}

/** Makes a whole source of what the user's own actor gives: code, a body, or a model's reply. */
export function assembling(actor: Actor<string, string>, setup: CodeSetup): Actor<string, string> {
  const { language, stub } = setup;
  return async (input, context) => {
    const { entry } = await evidenceFor(input, setup, context);
    const act = toAct(await actor(input, context));
    if ("gaveUp" in act) return act;
    const { output, ...details } = act.attempt;
    const code = (/^```/m.test(output) && extractCode(output, language, entry)) || output;
    return attempt(asFile(assemble(code, stub, language)), details);
  };
}
