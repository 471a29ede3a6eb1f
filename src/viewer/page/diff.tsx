import { diffLines, diffWordsWithSpace } from "diff";
import type { JSX } from "preact";

const WORD_DIFF_CHARS = 4000;

export function Diff({ before, after }: { before: string; after: string }): JSX.Element {
  const isShort = before.length + after.length < WORD_DIFF_CHARS && after.split("\n").length < 6;
  const limit = { timeout: 500 };
  const parts = isShort
    ? diffWordsWithSpace(before, after, limit)
    : diffLines(before, after, limit);
  if (!parts) return <p class="muted">The two differ too much to compare.</p>;
  return (
    <pre>
      {parts.map(({ added, removed, value }, key) =>
        added ? <ins key={key}>{value}</ins> : removed ? <del key={key}>{value}</del> : value,
      )}
    </pre>
  );
}

/** A unified diff, as `fix` makes. */
export function Patch({ diff }: { diff: string }): JSX.Element {
  return (
    <pre>
      {diff
        .split(/^/m)
        .map((line, key) =>
          /^\+(?!\+\+ )/.test(line) ? (
            <ins key={key}>{line}</ins>
          ) : /^-(?!-- )/.test(line) ? (
            <del key={key}>{line}</del>
          ) : (
            line
          ),
        )}
    </pre>
  );
}
