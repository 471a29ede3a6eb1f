// The pieces by which texts are matched. Each is a hash, as a large memory has millions of them.
import { stemOf, wordsOf } from "./terms.js";

const SEEDS = { word: 1, pair: 2, run: 3 };
const SPACE = 32;

/** 31 bits with a sign, which JavaScript holds without an object. */
function mix(hash: number, value: number): number {
  const spread = Math.imul(Math.imul(hash, 0x9e3779b1) ^ value, 0x85ebca6b);
  return (spread ^ (spread << 13) ^ (spread >>> 15)) >> 1;
}

/**
 * A text's words, pairs of words and runs of three letters, some more than once. They match a turn
 * of phrase and the parts of a word, in any language.
 */
export function piecesOf(text: string): number[] {
  const pieces: number[] = [];
  let before = 0;
  for (const word of wordsOf(text)) {
    const stem = stemOf(word);
    let own = SEEDS.word;
    for (let at = 0; at < stem.length; at++) own = mix(own, stem.charCodeAt(at));
    pieces.push(own, mix(mix(SEEDS.pair, before), own));
    before = own;
    for (let at = 0; at < word.length; at++) {
      const left = at > 0 ? word.charCodeAt(at - 1) : SPACE;
      const right = at + 1 < word.length ? word.charCodeAt(at + 1) : SPACE;
      pieces.push(mix(mix(mix(SEEDS.run, left), word.charCodeAt(at)), right));
    }
  }
  return pieces;
}
