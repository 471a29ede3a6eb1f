// The file in which llama.cpp saves a sequence. In 32-bit words, it has a mark, a version, the number
// of tokens, the tokens, and the number of lanes. Then comes each lane's state, a zero for all but one.
import { createReadStream } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import type { Token } from "node-llama-cpp";

const WORD = 4;
const MAX_LANES = 256;

export interface SavedState {
  path: string;
  tokens: Token[];
  lanes: number;
  size: number;
  /** Where the saved lane's own bytes start and end. */
  start: number;
  end: number;
}

/** Throws if the file is gone, or is no such file. */
export async function readState(path: string): Promise<SavedState> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const words = async (from: number, count: number): Promise<number[]> => {
      if ((from + count) * WORD > size) throw new Error(`${path} is cut short.`);
      const { buffer } = await file.read(new Uint32Array(count), 0, count * WORD, from * WORD);
      return [...buffer];
    };
    const [count = 0] = await words(2, 1);
    const [tokens, [lanes = 0]] = [await words(3, count), await words(3 + count, 1)];
    const lane = lanes <= MAX_LANES ? (await words(4 + count, lanes)).findIndex(Boolean) : -1;
    if (lane < 0) throw new Error(`${path} holds no state.`);
    const [start, end] = [(4 + count + lane) * WORD, size - (lanes - 1 - lane) * WORD];
    return { path, tokens: tokens as Token[], lanes, size, start, end };
  } finally {
    await file.close();
  }
}

/** Writes a copy for a window with another number of lanes, as llama.cpp refuses the original there. */
export function copyState(state: SavedState, to: string, lanes: number): Promise<void> {
  const { path, tokens, start, end } = state;
  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield* createReadStream(path, { end: (3 + tokens.length) * WORD - 1 });
    yield new Uint8Array(Uint32Array.of(lanes).buffer);
    yield* createReadStream(path, { start, end: end - 1, highWaterMark: 2 ** 20 });
    yield new Uint8Array((lanes - 1) * WORD);
  }
  return writeFile(to, pieces());
}
