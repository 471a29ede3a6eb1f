import type { Result } from "../../core/result.js";
import { clip } from "../../core/text.js";
import { bullets } from "../../prompts/prompt.js";
import type { Findings } from "./findings.js";
import type { Citation, ClaimVerdict } from "./verify.js";

const MAX_QUOTE_CHARS = 400;

/** A table is cited by the cells that bear `claims` out, each with its whole heading. */
function describeCitation(
  { n, file, page, quote }: Citation,
  claims: readonly ClaimVerdict[],
): string {
  const cells = claims
    .flatMap(({ figures = [] }) => figures)
    .flatMap((figure) =>
      figure.n === n && figure.cell ? `${figure.cell.heading}: ${figure.text}` : [],
    );
  const shown = clip([...new Set(cells)].join("; ") || quote, MAX_QUOTE_CHARS)
    .replace(/\s+/g, " ")
    .trim();
  return `[${n}] ${file}, page ${page}${shown && (cells.length > 0 ? `: ${shown}` : `: "${shown}"`)}`;
}

/** For the terminal: the claims of a pass that nothing has checked. */
export function uncheckedLines({ status, output }: Result<Findings>): string[] {
  const unchecked = output?.claims?.filter((claim) => claim.status === "unchecked") ?? [];
  if (status !== "passed" || unchecked.length === 0) return [];
  return [
    "Not checked, but for any figures and quotations:",
    ...unchecked.map(({ text }) => `  ${text}`),
  ];
}

/** The answer, what it lacks and what is not borne out, and its references. */
export function toMarkdown({
  answer,
  citations,
  gaps,
  unsupported,
  claims = [],
}: Findings): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`## ${title}\n\n${bullets(lines)}`] : [];
  return [
    answer,
    ...section("Not supported by the documents", unsupported),
    ...section("Gaps", gaps),
    ...section(
      "References",
      citations.map((each) => describeCitation(each, claims)),
    ),
  ].join("\n\n");
}

const MARKS = {
  confirmed: "✓ Confirmed by code",
  supported: "✓ Supported, says a model",
  contradicted: "✗ Contradicted",
  "not-found": "✗ Not found",
  unchecked: "? Not checked",
};

/** Each claim with its verdict and its passage. */
export function claimsToMarkdown({ claims = [], unsupported }: Findings): string {
  const items = claims.map((claim) => {
    const { text, status, reason, citations } = claim;
    const places = citations.slice(0, reason ? undefined : 1);
    const evidence = places
      .map((citation) => `\n  - ${describeCitation(citation, [claim])}`)
      .join("");
    return `- ${MARKS[status]}: ${text}${reason ? `\n  - ${reason}.` : ""}${evidence}`;
  });
  return (items.length > 0 ? items : unsupported).join("\n") || "The answer makes no claim.";
}
