import { type Tools, tool } from "../../agents/tools.js";
import { Best } from "../../search/ranking.js";
import { TermIndex } from "../../search/term-index.js";
import { termsOf, wordsOf } from "../../search/terms.js";

const SUGGESTIONS = 5;

export type Page = readonly [title: string, sentences: readonly string[]];

const keyOf = (title: string): string => wordsOf(title).join(" ");
const textOf = ([title, sentences]: Page): string => `${title}: ${sentences.join("").trim()}`;
const takes = (field: string): Record<string, unknown> => ({
  type: "object",
  properties: { [field]: { type: "string" } },
  required: [field],
});

/** `search` and `lookup` over pages. Neither keeps state, so a resumed trial finds them as it left them. */
export function encyclopedia(given: readonly Page[]): Tools {
  const byTitle = new Map(given.map((page) => [keyOf(page[0]), page]));
  const pages = [...byTitle.values()];
  const index = new TermIndex();
  for (const page of pages) index.add(termsOf(textOf(page)));

  const similar = (query: string): Page[] => {
    const terms = termsOf(query);
    const best = new Best<Page>(SUGGESTIONS);
    index.search(terms, (row, { weight }) => {
      const page = pages[row] as Page;
      const inTitle = termsOf(page[0]).filter((term) => terms.includes(term)).length;
      best.offer(page, weight * (1 + inTitle));
    });
    return best.items;
  };

  return {
    search: tool<{ query: string }>({
      description:
        "Gives the encyclopedia page with this title, or else the nearest one and other titles.",
      inputSchema: takes("query"),
      readOnly: true,
      execute({ query }) {
        const exact = byTitle.get(keyOf(query));
        if (exact) return textOf(exact);
        const [nearest, ...others] = similar(query);
        if (!nearest) return "No page was found. Try other words.";
        return `${textOf(nearest)}${others.length > 0 ? `\nOther pages: ${others.map(([title]) => title).join("; ")}` : ""}`;
      },
    }),
    lookup: tool<{ phrase: string }>({
      description: "Gives the sentences of the encyclopedia that contain this phrase.",
      inputSchema: takes("phrase"),
      readOnly: true,
      execute({ phrase }) {
        const wanted = phrase.toLowerCase().trim();
        const found = similar(phrase).flatMap(([title, sentences]) =>
          sentences
            .filter((each) => each.toLowerCase().includes(wanted))
            .map((each) => textOf([title, [each]])),
        );
        return (
          found.slice(0, SUGGESTIONS).join("\n") ||
          "No sentence contains that. Try a shorter phrase."
        );
      },
    }),
  };
}
