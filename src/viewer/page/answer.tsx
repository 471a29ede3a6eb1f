import type { ComponentChildren, JSX, RenderableProps } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { escapeRegExp } from "../../core/text.js";
import type { Source } from "../../jobs/research/evidence.js";
import type { Findings } from "../../jobs/research/findings.js";
import type { ClaimVerdict } from "../../jobs/research/verify.js";
import { Markdown } from "./markdown.js";
import { Badge, Labelled } from "./parts.js";

export function isFindings(output: unknown): output is Findings {
  const { answer, citations, gaps, unsupported } = (output ?? {}) as Partial<Findings>;
  return typeof answer === "string" && [citations, gaps, unsupported].every(Array.isArray);
}

const STATUS_WORDS: Record<ClaimVerdict["status"], string> = {
  confirmed: "confirmed by code",
  supported: "supported by a model",
  contradicted: "contradicted",
  "not-found": "not found",
  unchecked: "unchecked",
};

/** Private characters, which carry a place in a text through the Markdown parser. */
const [OPEN, CLOSE] = ["\ue000", "\ue001"];
const MARKED = /\ue000([^\ue001]*)\ue001?/;
const CITATION = /\[\^?(\d+(?:[,;] ?\d+)*)(?:\ue000(\d+))?\]/g;

/** The passage, with marks around just what the check found to bear out this claim. */
function withEvidence({ n, text }: Source, claim: ClaimVerdict | undefined): string {
  const mark = (part: string): string => `${OPEN}${part}${CLOSE}`;
  const figures = claim?.figures?.filter((figure) => figure.n === n) ?? [];
  let marked = text;
  for (const line of new Set(figures.map((figure) => figure.line))) {
    const own = figures.filter((figure) => figure.line === line);
    // Another cell of the row may hold the same figure.
    const parts = own.some(({ cell }) => cell) ? line.split(/(?<!\\)\|/) : [line];
    const withMarks = parts.map((part, at) => {
      const texts = own.flatMap(({ cell, text }) =>
        !cell || cell.position === at - 1 ? escapeRegExp(text) : [],
      );
      const pattern = new RegExp(`(?<![\\d.,])(${texts.join("|")})(?![.,]?\\d)`, "g");
      return texts.length > 0 ? part.replace(pattern, mark) : part;
    });
    marked = marked.replace(line, () => withMarks.join("|"));
  }
  const isQuoted =
    figures.length === 0 && (claim?.status === "supported" || claim?.status === "confirmed");
  for (const { n: cited, quote } of isQuoted ? claim.citations : []) {
    // A quotation may differ from its passage in case, spacing and marks.
    const words = cited === n ? quote.match(/[\p{L}\p{N}]+/gu) : null;
    const pattern = words && new RegExp(words.join("[^\\p{L}\\p{N}]+"), "iu");
    if (pattern) marked = marked.replace(pattern, (found) => found.replace(/[^|\s][^|\n]*/g, mark));
  }
  return marked;
}

const showMarks = (text: string): ComponentChildren =>
  text
    .split(MARKED)
    .map((part, index) =>
      index % 2 ? <mark key={index}>{part}</mark> : part.replaceAll(CLOSE, ""),
    );

interface Opened {
  source: Source;
  /** Unset for a citation in the list of sources. */
  claim?: ClaimVerdict;
}

function Verdict({ claim, children }: RenderableProps<{ claim: ClaimVerdict }>): JSX.Element {
  return (
    <div class="claim">
      <Badge status={claim.status}>{STATUS_WORDS[claim.status]}</Badge>{" "}
      <Markdown text={claim.text.replace(CITATION, "").replace(/^\s*([-*+]|\d+\.|#+) /, "")} />{" "}
      {children}
      {claim.reason && <p class="muted">{claim.reason}</p>}
    </div>
  );
}

function Passage({ source, claim, onClose }: Opened & { onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={`Passage ${source.n}`}>
      <header>
        <h2>
          [{source.n}] {source.file.split(/[/\\]/).at(-1)}, page {source.page}
        </h2>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      {claim && <Verdict claim={claim} />}
      <Markdown text={withEvidence(source, claim)} decorate={showMarks} />
    </dialog>
  );
}

/** The answer, in which each citation also has the number of its claim. */
function withClaimNumbers(answer: string, claims: readonly ClaimVerdict[]): string {
  let [numbered, from] = ["", 0];
  for (const [index, { text }] of claims.entries()) {
    const start = answer.indexOf(text, from);
    if (start < 0) continue;
    numbered += answer.slice(from, start) + text.replace(CITATION, `[$1${OPEN}${index}]`);
    from = start + text.length;
  }
  return numbered + answer.slice(from);
}

interface AnswerProps {
  findings: Findings;
  sources: readonly Source[];
  /** It was written elsewhere, so its own citations are not of these passages. */
  isForeign?: boolean;
}

/** A research answer, whose citations open their passages. */
export function Answer({ findings, sources, isForeign }: AnswerProps): JSX.Element {
  const [open, setOpen] = useState<Opened>();
  const { answer, citations, gaps, unsupported, claims = [] } = findings;
  const cite = (n: number, claim?: ClaimVerdict): ComponentChildren => {
    const source = sources.find((each) => each.n === n);
    if (!source) return `[${n}]`;
    return (
      <button
        type="button"
        class={`cite ${claim?.status ?? ""}`}
        aria-label={`Passage ${n}`}
        onClick={() => setOpen({ source, claim })}
      >
        {n}
      </button>
    );
  };
  // Split by two groups, so each third part is text, and then come a citation's numbers and its claim.
  const decorate = (text: string): ComponentChildren =>
    text.split(CITATION).map((part, index, parts) => {
      if (index % 3 === 0) return part;
      const claim = claims[Number(parts[index + 1])];
      return index % 3 === 1 && part.split(/[,;]/).map((n) => cite(Number(n), claim));
    });
  const list = (label: string, items: string[]): ComponentChildren =>
    items.length > 0 && (
      <Labelled label={label}>
        <ul>
          {items.map((item, key) => (
            <li key={key}>{item}</li>
          ))}
        </ul>
      </Labelled>
    );
  return (
    <>
      {isForeign ? (
        <Markdown text={answer} />
      ) : (
        <Markdown text={withClaimNumbers(answer, claims)} decorate={decorate} />
      )}
      {claims.length > 0 && (
        <Labelled label="Claims">
          {claims.map((claim, key) => (
            <Verdict key={key} claim={claim}>
              {[...new Set(claim.citations.map(({ n }) => n))].map((n) => cite(n, claim))}
            </Verdict>
          ))}
        </Labelled>
      )}
      {citations.map(({ n, file, page }) => (
        <p key={n} class="muted">
          {cite(n)} {file}, page {page}
        </p>
      ))}
      {claims.length === 0 && list("Not supported by the documents", unsupported)}
      {list("Gaps", gaps)}
      {open && <Passage {...open} onClose={() => setOpen(undefined)} />}
    </>
  );
}
