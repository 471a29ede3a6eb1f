import type { Brief } from "../core/brief.js";
import { hasCode } from "../core/errors.js";
import type { Reply } from "../core/model.js";
import type { Context, Reflector, ReflectorInput } from "../core/roles.js";
import { asText, clip } from "../core/text.js";
import type { Summariser } from "../core/window.js";
import { ask, defectOf, type Reading } from "../prompts/ask.js";
import { type Change, type Diagnosis, diagnosisIn, toReflection } from "../prompts/diagnosis.js";
import {
  briefSections,
  bullets,
  constantSections,
  instructionsSection,
} from "../prompts/prompt.js";
import { describeTrace, traceRoom } from "../prompts/trajectory.js";
import { choose } from "./choose.js";
import { type Opening, type OpeningOptions, openingFor } from "./opening.js";

/** A reflection is read in every later trial, so a rambling one is paid for many times. */
const MAX_REFLECTION_CHARS = 4000;

/** Any prose will do, also if it was cut off. */
function readProse(reply: Reply): Reading<string> {
  const defect = defectOf({ ...reply, finish: reply.finish === "length" ? "stop" : reply.finish });
  return defect ? { unreadable: defect } : { value: clip(reply.text.trim(), MAX_REFLECTION_CHARS) };
}

/** A model that has nothing to say does not stop the run. */
async function askForProse(context: Context, name: string, asked: Opening): Promise<string> {
  try {
    return await ask(context, { name, ...asked, read: readProse });
  } catch (error) {
    if (!hasCode(error, "unreadable")) throw error;
    context.notice(`${error.message} Going on without it.`);
    return "";
  }
}

/** For an actor whose prompt, if it has one, is not known here. */
function quotedOpening(brief: Brief<unknown>): Opening {
  return {
    constant: constantSections(brief),
    prompt: [instructionsSection(brief), ...briefSections(brief)],
  };
}

async function chooseChange(
  input: ReflectorInput<unknown, unknown>,
  diagnosis: Diagnosis,
  context: Context,
): Promise<string> {
  const { facts, changes } = diagnosis;
  const { index } = await choose(context, "change", {
    prompt: [
      ...briefSections(input),
      { label: "Facts of the failed attempt", text: bullets(facts), elastic: true },
      { label: "Feedback", text: input.trial.verdict.feedback, elastic: true },
      "What should the next attempt do?",
    ],
    options: changes.map(({ text }) => text),
  }).catch((error: unknown) => {
    if (!hasCode(error, "unreadable")) throw error;
    context.notice(`${error.message} Going on with the likeliest change.`);
    return { index: 0 };
  });
  return toReflection(diagnosis, changes[index] as Change);
}

/** Given the options of a model actor, it begins its prompt as that does. */
export function modelReflector(actor?: OpeningOptions): Reflector<unknown, unknown> {
  const opening = actor ? openingFor(actor) : quotedOpening;
  return async (input, context) => {
    const { output, trace, verdict, state } = input.trial;
    const diagnosis = diagnosisIn(state);
    if (diagnosis?.changes.length) return chooseChange(input, diagnosis, context);
    const steps = trace === undefined ? undefined : describeTrace(trace, await traceRoom(context));
    const { prompt, ...start } = opening(input);
    return askForProse(context, "reflection", {
      ...start,
      prompt: [
        ...prompt,
        { label: "Steps", text: steps, elastic: true },
        { label: "Failed attempt", text: asText(output), elastic: true },
        {
          label: "Earlier reflections",
          text: bullets(input.reflections) || undefined,
          elastic: true,
        },
        { label: "Feedback", text: verdict.feedback, elastic: true },
        actor && "Do not answer the task now.",
        // A form keeps a small model brief. Told only to be brief, it writes a new attempt, which the actor copies.
        "Reflect on why the attempt failed. Reply with two short lines of plain words and nothing else. The first starts with Mistake: and quotes the feedback. The second starts with Next time:",
      ],
    });
  };
}

export const modelSummariser: Summariser = (reflections, tokens, context) =>
  askForProse(context, "summary", {
    prompt: [
      { label: "Reflections", text: bullets(reflections), elastic: true },
      `Summarise these reflections in at most ${Math.floor(tokens / 2)} words. Keep each distinct mistake and its fix.`,
    ],
  });
