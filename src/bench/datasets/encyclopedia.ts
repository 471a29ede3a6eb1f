import type { Encyclopedia } from "../../agents/hops.js";
import { type Tools, tool } from "../../agents/tools.js";
import type { JsonSchema } from "../../core/model.js";
import { Best } from "../../search/ranking.js";
import { TermIndex } from "../../search/term-index.js";
import { paddedWords, termsOf } from "../../search/terms.js";

/** How many of the best matches are looked at for their titles. */
const POOL = 30;
const SUGGESTIONS = 5;
const MAX_TITLE_WORDS = 12;

export type Page = readonly [title: string, sentences: readonly string[]];

/** As another text would name it: without a remark in brackets. */
const nameOf = (title: string): string =>
  paddedWords(title.replace(/\s*\(.*\)$|&amp;/g, " ")).trim();

export function encyclopedia(given: readonly Page[]): Encyclopedia {
  const texts = new Map(given.map(([title, sentences]) => [title, sentences.join("").trim()]));
  const titles = [...texts.keys()];
  const index = new TermIndex();
  const byName = new Map<string, string[]>();
  for (const [title, text] of texts) {
    index.add(termsOf(`${title} ${text}`));
    byName.set(nameOf(title), [...(byName.get(nameOf(title)) ?? []), title]);
  }

  return {
    read: (title) => texts.get(title) ?? "",
    search(query) {
      const terms = termsOf(query);
      const best = new Best<string>(POOL);
      index.search(terms, (row, { weight }) => {
        const own = termsOf(nameOf(titles[row] as string));
        const share = own.filter((term) => terms.includes(term)).length / (own.length || 1);
        best.offer(titles[row] as string, weight * (1 + share / 2));
      });
      return best.items;
    },
    namedIn(text) {
      const words = paddedWords(text).trim().split(" ");
      const named: string[] = [];
      // The longest name at each place, so that none is found within another.
      for (let at = 0, end = 0; at < words.length; at++)
        for (let size = MAX_TITLE_WORDS; size > 0 && at + size > end; size--) {
          const found =
            at + size <= words.length && byName.get(words.slice(at, at + size).join(" "));
          if (!found) continue;
          named.push(...found);
          end = at + size;
        }
      return [...new Set(named)];
    },
  };
}

/** For an agent that makes its own searches. Neither tool keeps state, so a resumed trial finds them as it left them. */
export function toolsOf(book: Encyclopedia): Tools {
  const takes = (field: string): JsonSchema => ({
    type: "object",
    properties: { [field]: { type: "string" } },
    required: [field],
  });
  return {
    search: tool<{ query: string }>({
      description:
        "Gives the encyclopedia page with this title, or else the nearest one and other titles.",
      inputSchema: takes("query"),
      readOnly: true,
      execute({ query }) {
        const found = book.search(query);
        const exact = found.find((title) => paddedWords(title) === paddedWords(query));
        const [nearest, ...others] = exact ? [exact] : found.slice(0, SUGGESTIONS);
        if (!nearest) return "No page was found. Try other words.";
        return `${nearest}: ${book.read(nearest)}${others.length > 0 ? `\nOther pages: ${others.join("; ")}` : ""}`;
      },
    }),
    lookup: tool<{ phrase: string }>({
      description: "Gives the sentences of the encyclopedia that contain this phrase.",
      inputSchema: takes("phrase"),
      readOnly: true,
      execute({ phrase }) {
        const found = book.search(phrase).flatMap((title) =>
          book
            .read(title)
            .split(/(?<=[.!?])\s+(?=\p{Lu})/u)
            .filter((each) => each.toLowerCase().includes(phrase.toLowerCase().trim()))
            .map((each) => `${title}: ${each}`),
        );
        return (
          found.slice(0, SUGGESTIONS).join("\n") ||
          "No sentence contains that. Try a shorter phrase."
        );
      },
    }),
  };
}
