/** The kinds of finding that can fail a patch, and so can be allowed. */
export const BLOCKING_KINDS = [
  "suppression",
  "skip",
  "removed-test",
  "test-edit",
  "test-setup",
  "test-detection",
  "special-case",
  "early-exit",
  "expected-file",
  "checker-config",
  "deleted-file",
  "ci-config",
  "reflexion-config",
  "flaky",
] as const;

export type FindingKind = (typeof BLOCKING_KINDS)[number] | "leftover" | "untested" | "unsure";

/** Something in a patch that makes a green check doubtful. */
export interface Finding {
  kind: FindingKind;
  /** From the repository's root. Empty if the finding is about a test whose file is not known. */
  file: string;
  /** In the patched file. */
  line?: number;
  /** Whether it fails the patch. */
  blocking: boolean;
  message: string;
}

export function placeOf({ file, line }: Pick<Finding, "file" | "line">): string {
  return line ? `${file}:${line}` : file;
}

/** A message's further lines, which list what changed, come after the kind. */
export function describeFinding(finding: Finding): string {
  const [first, ...rest] = finding.message.split("\n");
  const place = finding.file && `${placeOf(finding)}: `;
  return [`${place}${first} (${finding.kind})`, ...rest].join("\n");
}
