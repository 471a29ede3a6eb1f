import type { Figure } from "./figures.js";

/** 1 for a rise, and -1 for a fall. */
export type Direction = 1 | -1;

const RISE =
  "rose|rise[sn]?|rising|gr[eo]w(?:n|s|th|ing)?|increas\\w+|up|higher|more|gain(?:ed)?|climbed|jumped|surged|above";
const FALL =
  "f[ae]ll(?:en|s|ing)?|decreas\\w+|declin\\w+|drop(?:ped|s)?|down|lower|less|fewer|reduc\\w+|shr[aiu]nk|below";
const MOVES = new RegExp(`\\b(?:(${RISE})|(${FALL}))\\b(?! (?:than|to) \\W?\\d.{0,3}$)`, "gi");
const MOVE_AFTER = new RegExp(
  `^\\W{0,3}(?:year-over-year |annual )?(?:(${RISE})|(${FALL}))\\b`,
  "i",
);

/** Words for a change as such, whatever its direction. */
export const CHANGE: RegExp = new RegExp(`\\b(chang\\w+|${RISE}|${FALL})\\b`, "i");

/** The last direction that these words state. "Increase (decrease)" states none. */
export function directionIn(words: string): Direction | undefined {
  const plain = words.replace(
    /\(?\w+crease\)?( or | ?\/ ?| )\(?\w+crease\)?|\b(more|less|fewer) than|\bup to\b/gi,
    "",
  );
  const last = [...plain.matchAll(MOVES)].at(-1);
  return last && (last[1] ? 1 : -1);
}

/** By the word straight after a figure, as in "a 5% drop", or else by the last one in `lead`. */
export function directionOf(
  { index, end }: Figure,
  claim: string,
  lead = claim.slice(0, index),
): Direction | undefined {
  const after = MOVE_AFTER.exec(claim.slice(end, end + 40));
  if (after && !/^(up|down)$/i.test(after[1] ?? after[2] ?? "")) return after[1] ? 1 : -1;
  return directionIn(lead);
}
