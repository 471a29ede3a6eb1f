import { diffLines, diffWordsWithSpace } from "diff";
import type { ComponentChildren, JSX } from "preact";

const WORD_DIFF_CHARS = 4000;

function marked(text: string, added: boolean, removed: boolean): ComponentChildren {
  return added ? <ins>{text}</ins> : removed ? <del>{text}</del> : text;
}

export function Diff({ before, after }: { before: string; after: string }): JSX.Element {
  const isShort = before.length + after.length < WORD_DIFF_CHARS && after.split("\n").length < 6;
  const limit = { timeout: 500 };
  const parts = isShort
    ? diffWordsWithSpace(before, after, limit)
    : diffLines(before, after, limit);
  if (!parts) return <p class="muted">The two differ too much to compare.</p>;
  return <pre>{parts.map(({ value, added, removed }) => marked(value, added, removed))}</pre>;
}

function FilePatch({ diff }: { diff: string }): JSX.Element {
  const hunks = diff.search(/^@@ /m);
  const head = hunks < 0 ? diff : diff.slice(0, hunks);
  const lines = hunks < 0 ? [] : diff.slice(hunks).split(/^/m);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const notes =
    head.match(
      /^(new file|deleted file|rename from .*|new mode \d+|GIT binary patch|Binary files)/gm,
    ) ?? [];
  return (
    <details open class="file">
      <summary>
        <code>{/^diff --git .* "?b\/(.*?)"?$/m.exec(head)?.[1]}</code> +{count("+")} −{count("-")}{" "}
        {notes.join(", ")}
      </summary>
      {lines.length > 0 && (
        <pre>{lines.map((line) => marked(line, line[0] === "+", line[0] === "-"))}</pre>
      )}
    </details>
  );
}

/** A unified diff, as `fix` makes, file by file. */
export function Patch({ diff }: { diff: string }): JSX.Element {
  return (
    <>
      {diff
        .split(/^(?=diff --git )/m)
        .map((part, key) => part && <FilePatch key={key} diff={part} />)}
    </>
  );
}
