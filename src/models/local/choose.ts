// Picks one of some options by the model's probabilities, and asks only where the options part.
import type { Token } from "node-llama-cpp";
import { hash } from "../../core/hash.js";
import { commonLength } from "../../core/text.js";
import type { Lane } from "./lane.js";

/** Stands for every token that ends an option. */
export const END = -1 as Token;

/** The runtime takes longer to list all tokens than to predict one. The rest have next to no chance. */
const LIKELIEST = { temperature: 1, topK: 2000, topP: 1 };

/** The chance of each of the `next` tokens, after those of the reply that are `written`. */
export type Predict = (written: Token[], next: Token[]) => Promise<number[]>;

/** The options that start with the same tokens, and the chance that the reply is one of them. */
interface Branch {
  members: number[];
  probability: number;
}

/**
 * The likeliest option or, above a temperature of 0, a draw. `options` are their tokens. Where they
 * part, the chances of the tokens that go on to one are scaled to add up to 1.
 */
export async function pick(
  options: readonly Token[][],
  predict: Predict,
  temperature = 0,
  seed = 0,
): Promise<{ index: number; probability: number }> {
  const spellings = options.map((tokens) => [...tokens, END]);
  const spelling = (index: number): Token[] => spellings[index] as Token[];
  let open: Branch[] = [];
  let branch: Branch = { members: options.map((_, index) => index), probability: 1 };
  for (;;) {
    const { members, probability } = branch;
    const index = members[0] as number;
    const first = spelling(index);
    const depth = members.reduce(
      (least, at) => Math.min(least, commonLength(first, spelling(at))),
      first.length,
    );
    if (depth === first.length) return { index, probability };

    const byToken = new Map<Token, number[]>();
    for (const at of members) {
      const token = spelling(at)[depth] as Token;
      const sharing = byToken.get(token) ?? [];
      sharing.push(at);
      byToken.set(token, sharing);
    }
    const predicted = await predict(first.slice(0, depth), [...byToken.keys()]);
    const chances = predicted.map((chance) => Math.max(chance, 1e-30));
    const total = chances.reduce((a, b) => a + b);
    const next = [...byToken.values()].map((members, at) => ({
      members,
      probability: (probability * (chances[at] as number)) / total,
    }));
    if (temperature > 0) branch = draw(next, temperature, [seed, depth]);
    else {
      // A likely start may be shared by many options, none of which is the likeliest.
      open = [...open, ...next].sort((a, b) => a.probability - b.probability);
      branch = open.pop() as Branch;
    }
  }
}

/** By the Gumbel-max trick. */
function draw(branches: Branch[], temperature: number, seed: unknown): Branch {
  const scored = branches.map((branch, at) => {
    const uniform = (Number.parseInt(hash([seed, at]).slice(0, 8), 16) + 0.5) / 2 ** 32;
    return {
      branch,
      score: Math.log(branch.probability) / temperature - Math.log(-Math.log(uniform)),
    };
  });
  return scored.reduce((a, b) => (b.score > a.score ? b : a)).branch;
}

/** Tokens that leave no choice are read in one step, and not written one by one. */
export function predictorIn(lane: Lane, prompt: readonly Token[]): Predict {
  const { sequence } = lane;
  const { model } = sequence;
  return async (written, next) => {
    const tokens = [...prompt, ...written];
    const had = Math.min(commonLength(sequence.contextTokens, tokens), tokens.length - 1);
    const results = await lane.inTurn(async () => {
      if (had < sequence.nextTokenIndex) await lane.read(tokens.slice(0, had));
      const last = tokens.at(-1) as Token;
      const asked = { generateNext: { probabilities: true, options: LIKELIEST } };
      return sequence.controlledEvaluate([...tokens.slice(had, -1), [last, asked]]);
    });
    const chances = results.at(-1)?.next.probabilities ?? new Map<Token, number>();
    // A model may close its answer with a full stop, a quote or a new line.
    const ends = (token: Token): boolean =>
      model.isEogToken(token) ||
      (!next.includes(token) && /^[\n."]/.test(model.detokenize([token])));
    const ofEnding = (): number =>
      [...chances].reduce((sum, [token, chance]) => (ends(token) ? sum + chance : sum), 0);
    return next.map((token) => (token === END ? ofEnding() : (chances.get(token) ?? 0)));
  };
}
