import type { ComponentChildren, JSX, RenderableProps } from "preact";
import { useState } from "preact/hooks";
import type { RunSummary } from "../../store/store.js";
import type { Loaded } from "./source.js";

const FOLDED_CHARS = 3000;
const MARKS: Record<string, string> = {
  passed: "✓",
  failed: "✗",
  unjudged: "?",
  running: "●",
  killed: "■",
  interrupted: "■",
  waiting: "◷",
  confirmed: "✓",
  contradicted: "✗",
  "not-found": "✗",
  unchecked: "?",
};

export function Badge({ status, children }: RenderableProps<{ status: string }>): JSX.Element {
  return (
    <span class={`badge ${status}`}>
      {MARKS[status] && <span aria-hidden="true">{MARKS[status]} </span>}
      {children ?? status}
    </span>
  );
}

/** A run that was stopped from outside, or that waits, has not failed. */
export function stateOf({ status, stopReason, isAnswered, isSentBack }: RunSummary): string {
  if (stopReason === "waiting")
    return isSentBack ? "sent back" : isAnswered ? "answered" : "waiting";
  return stopReason === "aborted" ? "interrupted" : status;
}

type EmptyProps = RenderableProps<{ title: string; command?: string }>;

export function Empty({ title, command, children }: EmptyProps): JSX.Element {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      <p>{children}</p>
      {command && <pre>{command}</pre>}
    </div>
  );
}

interface LoadingProps<T> {
  of: Loaded<T>;
  missing?: JSX.Element;
  children: (data: T) => ComponentChildren;
}

export function Loading<T>({ of, missing, children }: LoadingProps<T>): JSX.Element {
  return (
    <>
      {of.error && (
        <p class="notice" role="alert">
          {of.error}
        </p>
      )}
      {of.data === null ? missing : of.data !== undefined && children(of.data)}
    </>
  );
}

type LabelledProps = RenderableProps<{ label: string; tone?: string }>;

export function Labelled({ label, tone = "", children }: LabelledProps): JSX.Element {
  return (
    <div class={`labelled ${tone}`}>
      <h3>{label}</h3>
      {children}
    </div>
  );
}

/** Text exactly as it is. A long one is folded. */
export function Text({ text, prose }: { text: string; prose?: boolean }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const folded = !whole && text.length > FOLDED_CHARS;
  return (
    <>
      <pre class={prose ? "prose" : ""}>
        {folded ? `${text.slice(0, FOLDED_CHARS)}…` : text || "(empty)"}
      </pre>
      {folded && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString("en-US")} characters
        </button>
      )}
    </>
  );
}

interface FoldProps {
  summary: ComponentChildren;
  children: () => ComponentChildren;
}

/** Its content is made only once it is opened. */
export function Fold({ summary, children }: FoldProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children()}
    </details>
  );
}

interface ChoiceProps {
  label: string;
  options: readonly (readonly [value: string, words: string])[];
  value: string;
  onChoose: (value: string) => void;
}

export function Choice({ label, options, value, onChoose }: ChoiceProps): JSX.Element {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, words]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChoose(option)}
        >
          {words}
        </button>
      ))}
    </fieldset>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onSearch: (text: string) => void;
}

export function Search({ label, value, onSearch }: SearchProps): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={`${label} (press /)`}
      value={value}
      onInput={(event) => onSearch(event.currentTarget.value)}
    />
  );
}

export function Facts({ facts }: { facts: Record<string, string | undefined> }): JSX.Element {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface GridProps {
  heading: readonly ComponentChildren[];
  rows: readonly (readonly ComponentChildren[])[];
  kind?: string;
}

export function Grid({ heading, rows, kind = "" }: GridProps): JSX.Element {
  return (
    <div class="scroll">
      <table class={kind}>
        <thead>
          <tr>
            {heading.map((cell, column) => (
              <th key={column} scope="col">
                {cell}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  /** From 0. */
  page: number;
  hasMore: boolean;
  names?: [back: string, on: string];
  onTurn(page: number): void;
}

/** A new page is read from its top. */
export function Pager({
  page,
  hasMore,
  names = ["Previous", "Next"],
  onTurn,
}: PagerProps): JSX.Element | null {
  if (page === 0 && !hasMore) return null;
  const turn = (to: number, button: HTMLElement): void => {
    onTurn(to);
    const card = button.closest("section");
    if (card) card.scrollIntoView();
    else scrollTo(0, 0);
  };
  return (
    <footer>
      {names.map((name, at) => (
        <button
          key={name}
          type="button"
          disabled={at === 0 ? page === 0 : !hasMore}
          onClick={(event) => turn(page + 2 * at - 1, event.currentTarget)}
        >
          {name}
        </button>
      ))}
    </footer>
  );
}
