// How earlier releases told one run from another.
import { isRecord } from "../../core/codec.js";
import type { Store } from "../store.js";

/** A critic's identity without the critics that it wraps, as 493f240 stored it. A library batch's id holds this form too. */
export function withoutWrapped(identity: unknown): unknown {
  if (Array.isArray(identity)) return identity.map(withoutWrapped);
  return isRecord(identity) && "$wrapper" in identity ? identity.$wrapper : identity;
}

/** Until 62d9fed, a library batch's id did not depend on its scope. One that is stored keeps that id. */
export async function hasBatch(
  store: Store | undefined,
  batchId: string,
  scope: string,
): Promise<boolean> {
  return Boolean((await store?.runs.list({ batchId, scope, limit: 1 }))?.length);
}

/** In place of a part of an identity that today's options can no longer give. It matches any. */
export const ANY_PART = "*";
