export const DEFAULT_SCOPE = "default";

/** Whose memory something is: a scope's own, or that of one of its programs. */
export interface Owner {
  scope: string;
  program?: string;
}

/** For hashes and maps. Stored ids hold this form, so it never changes. */
export const ownerKey = ({ scope, program }: Owner): string | string[] =>
  program ? [scope, program] : scope;

/** Only the owner's own fields of something that has more. */
export const ownerOf = ({ scope, program }: Owner): Owner => ({
  scope,
  ...(program && { program }),
});

export const isSameOwner = (a: Owner, b: Owner): boolean =>
  a.scope === b.scope && (a.program ?? "") === (b.program ?? "");
