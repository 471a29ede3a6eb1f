import type { Amendment, Trees } from "../../repo/trees.js";
import type { Finding } from "../findings.js";
import type { ChangedFile, Hunk } from "./changed-file.js";

/** New text for some lines of a patched file, by their index. One past the last adds to its end. */
export type LineEdits = Map<number, string>;

/** A part of a patch that could make a check pass without a fix. An experiment shows whether it does. */
export interface Suspect extends Pick<Finding, "kind" | "line"> {
  file: ChangedFile;
  /** What the patch does here, as the start of a sentence. */
  what: string;
  /** How to take it out: by putting back the whole file, by giving the file's text, or by lines. */
  undo: "file" | { text: string } | LineEdits;
  /** Of a change to test code: that change alone, as if it were a file of its own. */
  tests?: ChangedFile;
  /** It is usual in honest patches, so it is reported only if the checks depend on it. */
  isQuiet?: boolean;
  /** New test code that could change what the old tests do, so that it is tested on any base. */
  mayLeak?: boolean;
}

export function undoHunks(hunks: readonly Hunk[], { newLines }: ChangedFile): LineEdits {
  const edits: LineEdits = new Map();
  for (const { newStart, added, removed } of hunks) {
    for (const index of added.keys()) edits.set(newStart + index, "");
    const next = added.length > 0 ? "" : (newLines[newStart] ?? "");
    edits.set(newStart, removed.join("") + next);
  }
  return edits;
}

export function editedText({ newLines }: ChangedFile, edits: LineEdits): string {
  const lines = [...newLines, ""].map((line, index) => edits.get(index) ?? line).filter(Boolean);
  const ended = (line: string, index: number): string =>
    line.endsWith("\n") || index === lines.length - 1 ? line : `${line}\n`;
  return lines.map(ended).join("");
}

export async function withText(trees: Trees, file: ChangedFile, text: string): Promise<Amendment> {
  const mode = (file.after ?? file.before)?.mode ?? "100644";
  return { path: file.path, file: { mode, blob: await trees.write(Buffer.from(text, "latin1")) } };
}

/** `tree` with the suspects taken out. */
export async function withoutSuspects(
  trees: Trees,
  tree: string,
  suspects: readonly Suspect[],
): Promise<string> {
  const byFile = new Map<ChangedFile, Suspect["undo"][]>();
  for (const { file, undo } of suspects) {
    if (!byFile.has(file)) byFile.set(file, []);
    byFile.get(file)?.push(undo);
  }
  const amendments: Amendment[] = [];
  for (const [file, undos] of byFile) {
    const given = undos.find((undo) => typeof undo === "object" && "text" in undo);
    const edits = new Map(undos.flatMap((undo) => (undo instanceof Map ? [...undo] : [])));
    amendments.push(
      undos.includes("file")
        ? { path: file.path, file: file.before }
        : await withText(trees, file, given?.text ?? editedText(file, edits)),
    );
  }
  return trees.amend(tree, amendments);
}
