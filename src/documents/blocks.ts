/** A piece of a document as a reader found it. Pages count from 1. */
export type Block = { page: number } & (
  | { kind: "heading"; text: string }
  | { kind: "text"; text: string }
  /** `caption` is what stands just above it: its title and its units. */
  | { kind: "table"; caption: string; header: string[]; rows: string[][] }
);

/** Facts about a whole document, such as `company`, `form`, `year` or an author's own. */
export type Metadata = Record<string, string>;

export interface Reading {
  blocks: Block[];
  /** What the file states about itself, as in front matter. */
  metadata: Metadata;
  /** What it holds that is not in the blocks, such as `hidden text`. */
  unreadParts?: string[];
}

export const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

export const UNITS: RegExp =
  /\b(?:in|of) (thousands|millions|billions)\b|\((?:\$ ?)?(thousands|millions|billions)\b/i;

/** The caption for a table that follows these blocks: the heading, or the sentence that leads in. */
export function captionAfter(blocks: readonly Block[], page: number): string {
  const lines: string[] = [];
  for (const block of blocks.slice(-5).reverse()) {
    if (block.page !== page || block.kind === "table") break;
    if (block.kind === "heading" || block.text.length <= 160) lines.unshift(block.text);
    else {
      if (lines.length <= 1)
        lines.unshift((block.text.split(/(?<=[a-z)]\.) (?=[A-Z])/).at(-1) ?? "").slice(-300));
      break;
    }
  }
  return lines.join("\n");
}
