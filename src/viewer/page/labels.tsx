import type { JSX, TargetedKeyboardEvent } from "preact";
import { useState } from "preact/hooks";
import { asText } from "../../core/text.js";
import type { ReviewTask } from "../protocol.js";
import { useKeys } from "./keys.js";

const NUMBERED = 9;

/** Undefined unless the output is one of a list. */
export function labelsOf({ schema }: ReviewTask): unknown[] | undefined {
  const labels = schema?.enum ?? (schema?.type === "boolean" && [true, false]);
  return Array.isArray(labels) ? labels : undefined;
}

const plain = (text: string): string => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");

interface Props {
  task: ReviewTask;
  labels: unknown[];
  onChoose(label: unknown): void;
}

/** A short list keeps its order, so that each label keeps its key. Of a long one, the likely labels come first. */
export function Labels({ task: { output, examples }, labels, onChoose }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [place, setPlace] = useState(0);
  const likely = [asText(output), ...examples.map((example) => example.output)];
  const rank = (label: unknown): number => {
    const name = asText(label);
    if (plain(name) === plain(search.trim())) return -1;
    return labels.length > NUMBERED && likely.includes(name) ? likely.indexOf(name) : likely.length;
  };
  const words = plain(search).split(/[\s_-]+/);
  const found = labels
    .filter((label) => words.every((word) => plain(asText(label)).includes(word)))
    .sort((a, b) => rank(a) - rank(b));
  useKeys(
    Object.fromEntries(
      found.slice(0, NUMBERED).map((label, at) => [at + 1, () => onChoose(label)]),
    ),
  );
  const onKey = ({ key, repeat, currentTarget }: TargetedKeyboardEvent<HTMLInputElement>): void => {
    if (key === "Enter" && !repeat && place < found.length && (search || place > 0))
      onChoose(found[place]);
    if (key === "ArrowDown") setPlace(Math.min(found.length - 1, place + 1));
    if (key === "ArrowUp") setPlace(Math.max(0, place - 1));
    if (key === "Escape") currentTarget.blur();
  };
  return (
    <div class="labels">
      <input
        type="search"
        aria-label="Search the labels"
        placeholder="Search the labels (press /)"
        value={search}
        onKeyDown={onKey}
        onInput={(event) => {
          setSearch(event.currentTarget.value);
          setPlace(0);
        }}
      />
      <ul>
        {found.map((label, at) => (
          <li key={asText(label)}>
            <button
              type="button"
              aria-current={at === place && (search !== "" || place > 0)}
              onClick={() => onChoose(label)}
            >
              <kbd>{at < NUMBERED && at + 1}</kbd> {asText(label)}
              {label === output && <span class="muted end">the draft</span>}
            </button>
          </li>
        ))}
      </ul>
      {found.length === 0 && <p class="muted">No label matches.</p>}
    </div>
  );
}
