// Whether memory is to answer by itself, from which lead, and by meaning or by words.
import { mcNemar } from "../measure/statistics.js";
import { isFromSet } from "../memory/examples/guess.js";
import type { ExampleLine } from "../memory/lines.js";
import { hasLocalEmbedder } from "../search/embedder.js";
import { type MemoryAnswer, memoryAnswers } from "../tasks/memory-alone.js";
import type { LearnOptions } from "./options.js";
import type { LearnTask } from "./tasks.js";
import type { Lab } from "./training.js";

const MOST_TRIED = 500;
const MOST_DOUBTED = 60;
/** Memory answers where it was this often right, and in at least so many tasks. */
const SURE = { share: 0.95, tasks: 30 };

export interface Answering {
  /** Unset: it never does. */
  sure?: number;
  /** Set if it helps, and the user named none. */
  embedder?: string;
  /** Training tasks that memory would leave to the model, each with its own answer. */
  doubted: (MemoryAnswer & { task: LearnTask })[];
}

export const rightOf = (answers: readonly MemoryAnswer[] = []): number =>
  answers.filter(({ isRight }) => isRight).length;

function sureLeadIn(answers: readonly MemoryAnswer[]): number | undefined {
  let [right, sure]: [number, number | undefined] = [0, undefined];
  for (const [at, { isRight, lead }] of answers.toSorted((a, b) => b.lead - a.lead).entries()) {
    right += Number(isRight);
    if (at + 1 >= SURE.tasks && right >= SURE.share * (at + 1)) sure = lead;
  }
  return sure && Math.min(1, Math.ceil(1000 * sure) / 1000);
}

/** A model that spoils some of memory's answers has to mend more than chance would three times in four. */
export function isWorthAsking(
  withModel: readonly boolean[],
  alone: readonly MemoryAnswer[],
): boolean {
  const only = (isRight: boolean): number =>
    withModel.filter((each, at) => each === isRight && alone[at]?.isRight !== isRight).length;
  const [wins, losses] = [only(true), only(false)];
  return wins > losses && (losses === 0 || mcNemar(wins, losses) / 2 < 0.25);
}

/** Each training task is answered by the examples of the others. No model is called. */
export async function answeringFor(
  { memoryWith }: Lab,
  training: readonly LearnTask[],
  examples: readonly ExampleLine[],
  options: LearnOptions<unknown>,
): Promise<Answering> {
  const tried = training.filter(({ answer }) => answer !== undefined).slice(0, MOST_TRIED);
  const isSet = isFromSet(examples.map(({ output }) => output));
  if (!isSet || tried.length < SURE.tasks || options.actor) return { doubted: [] };
  const answersBy = (embedder?: string): ReturnType<typeof memoryAnswers> => {
    const memory = memoryWith([{ kind: "settings", embedder }, ...examples]);
    return memoryAnswers(memory, tried, options, { isLabelled: true });
  };
  const plain = (await answersBy())?.answers ?? [];
  const mayEmbed = !options.embedder && rightOf(plain) < tried.length && hasLocalEmbedder();
  const meant = mayEmbed ? (await answersBy("local"))?.answers : undefined;
  const answers = meant && rightOf(meant) > rightOf(plain) ? meant : plain;
  const sure = sureLeadIn(answers);
  const doubted = answers
    .map((answer, at) => ({ ...answer, task: tried[at] as LearnTask }))
    .filter(({ lead }) => lead < (sure ?? 0))
    .slice(0, MOST_DOUBTED);
  return { sure, embedder: answers === meant ? "local" : undefined, doubted };
}
