// Has an answer written from some lines, and holds it to them: by code, and then by the judge.
import type { Context } from "../../core/roles.js";
import { bullets, type Section } from "../../prompts/prompt.js";
import { termsOf } from "../../search/terms.js";
import { withFoundCitations } from "./add-citations.js";
import { citationsIn, withoutCitations } from "./claims.js";
import { type Source, toSection } from "./evidence.js";
import { excerptsOf, linesBehind } from "./excerpt.js";
import { judgeAnswer } from "./judge.js";
import type { Line } from "./lines.js";
import { askedAfter, type Request, replyTo, type Writer } from "./reply.js";
import { verify } from "./verify.js";

export interface Asking extends Request {
  lines: readonly Line[];
  /** What code has worked out from the lines. */
  workings?: readonly string[];
  sources: readonly Source[];
}

export interface Written {
  /** With its citations. */
  text: string;
  /** Those that it rests on. */
  lines: Line[];
  /** Code found a fault in it, it may not answer the question, it passed the judge, or none looked. */
  standing: "faulty" | "doubted" | "upheld" | "unjudged";
  /** From 0 to 1, for keeping the best of several that fail. */
  merit: number;
}

export const isSound = (written?: Written): boolean =>
  written?.standing === "upheld" || written?.standing === "unjudged";

/** Whether an answer has a year or a name that is the model's own. The question's years prove nothing. */
function hasOwnNames(answer: string, shown: readonly Section[], question: string): boolean {
  const given = [...shown.map(({ text }) => text), question.replace(/\d/g, "")].join(" ");
  const known = termsOf(given.replace(/\bFY/g, " "));
  const names = answer.match(/(?<=\p{Ll},? )\p{Lu}\p{Ll}+|\b(1\d|20)\d\d\b/gu) ?? [];
  return termsOf(names.join(" ")).some((term) => !known.includes(term));
}

/** Undefined if the model says that the lines do not hold the answer, or what it says rests on none. */
export async function writeAnswer(
  asking: Asking,
  writer: Writer,
  context: Context,
): Promise<Written | undefined> {
  const { question, lines, workings = [], notes = [], sources } = asking;
  const excerpts = excerptsOf(lines, sources);
  const worked = {
    label: "Worked out from the passages",
    text: bullets([...workings.map(withoutCitations), ...notes]) || undefined,
  };
  const shown = [...excerpts.map(toSection), worked];
  const reply = await replyTo(asking, shown, writer, context);
  if (reply === undefined) return undefined;

  const text = withFoundCitations(reply, excerpts, sources);
  const { unsupported, claims } = verify([text, ...workings].join("\n\n"), sources, { question });
  const cites = citationsIn(text);
  const cited = lines.filter(({ n }) => cites.includes(n));
  const behind = workings.length > 0 ? [...lines] : linesBehind(text, question, cited);
  const written = { text, lines: behind };
  if (unsupported.length > 0) return { ...written, standing: "faulty", merit: 0 };
  if (behind.length === 0 || claims.length === 0) return undefined;
  if (writer.hasJudge && writer.isTerse && hasOwnNames(text, shown, question))
    return { ...written, standing: "doubted", merit: 0 };

  // Shown a "No", a small judge repeats it. So it says only whether the facts are there, if that is in doubt.
  const yesOrNo = askedAfter(writer, question);
  const evidence = [...excerptsOf(behind, sources).map(toSection), worked];
  const opinion =
    writer.hasJudge && !(yesOrNo && notes.length > 0)
      ? await judgeAnswer(yesOrNo ?? question, yesOrNo ? undefined : text, evidence, context)
      : undefined;
  if (!opinion) return { ...written, standing: "unjudged", merit: 1 };
  return {
    ...written,
    standing: opinion.isRight ? "upheld" : "doubted",
    merit: opinion.likelihood,
  };
}
