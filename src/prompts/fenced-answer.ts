import { soleBlock } from "./fences.js";

/** At most one line, which is no heading. */
const LEAD_IN = /^(?!#).{0,400}$/;
/** A whole sentence before the one that leads to the block, and more than a "Sure!". */
const SAYS_MORE = /^(?:\S+ ){3,}\S+[.!?] /;
/** A remark may be a short list. */
const MAX_REMARK_CHARS = 1200;

/**
 * The answer in a reply, for a task that wants text. Models fence code by habit and chat around
 * it, and a check wants the code. So a sole block is the answer if the reply opens with it, or with
 * one line that leads to it: by a colon, or as nothing follows the block. Any other reply stays
 * whole, as a fence left in costs a trial and dropped prose costs the answer. Empty if the block is.
 * With `keepsProse`, for a reader that is no program, only a block that stands alone is taken out.
 */
export function withoutFence(reply: string, keepsProse = false): string {
  const block = soleBlock(reply);
  if (!block) return reply;
  const { before, after, content, tag, isClosed } = block;
  if (keepsProse && (before || after)) return reply;
  if (!LEAD_IN.test(before) || after.length > MAX_REMARK_CHARS) return reply;
  const isAnnounced = /^$|[:：][*_]*$/.test(before) && !(after && SAYS_MORE.test(before));
  // A lone fence after a text is a stray mark, and opens nothing.
  const isStray = !content && !isClosed && !tag;
  return isAnnounced || (!after && !isStray) ? content : reply;
}
