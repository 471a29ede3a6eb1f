import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Loaded } from "./source.js";

const FOLDED_CHARS = 3000;
const MARKS: Record<string, string> = {
  passed: "✓",
  failed: "✗",
  unjudged: "?",
  running: "●",
  killed: "■",
};

export function Badge({
  status,
  children,
}: {
  status: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <span class={`badge ${status}`}>
      {MARKS[status] && <span aria-hidden="true">{MARKS[status]} </span>}
      {children ?? status}
    </span>
  );
}

export function Empty({
  title,
  command,
  children,
}: {
  title: string;
  command?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      <p>{children}</p>
      {command && <pre>{command}</pre>}
    </div>
  );
}

export function Loading<T>({
  of,
  missing,
  children,
}: {
  of: Loaded<T>;
  missing?: JSX.Element;
  children: (data: T) => ComponentChildren;
}): JSX.Element {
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

export function Labelled({
  label,
  tone = "",
  children,
}: {
  label: string;
  tone?: string;
  children: ComponentChildren;
}): JSX.Element {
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

/** Its content is made only once it is opened. */
export function Fold({
  summary,
  children,
}: {
  summary: ComponentChildren;
  children: () => ComponentChildren;
}): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children()}
    </details>
  );
}

export function Choice<T extends string>({
  label,
  options,
  value,
  onChoose,
}: {
  label: string;
  options: readonly (readonly [T, string])[];
  value: T;
  onChoose: (value: T) => void;
}): JSX.Element {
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

export function Search({
  label,
  value,
  onSearch,
}: {
  label: string;
  value: string;
  onSearch: (text: string) => void;
}): JSX.Element {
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
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== undefined && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Grid({
  heading,
  rows,
  kind = "",
}: {
  heading: readonly ComponentChildren[];
  rows: readonly (readonly ComponentChildren[])[];
  kind?: string;
}): JSX.Element {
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
