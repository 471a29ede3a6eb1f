import type { AssessmentStore } from "../store/assessment-store.js";
import { KEPT, type Standing, standingOf } from "./standing.js";

const known = new WeakMap<object, Map<string, { version: string; standing: Promise<Standing> }>>();

/** It is worked out again after each review, and now and then as tasks come. */
export async function standingIn(
  store: AssessmentStore,
  setUp: string,
  maxError: number,
): Promise<Standing> {
  const version = await store.version(setUp);
  const own =
    known.get(store) ?? new Map<string, { version: string; standing: Promise<Standing> }>();
  const key = `${setUp} ${maxError}`;
  const kept = own.get(key);
  if (kept?.version === version) return kept.standing;
  const standing = store.history(setUp, KEPT).then((history) => standingOf(history, maxError));
  standing.catch(() => own.delete(key));
  known.set(store, own.set(key, { version, standing }));
  return standing;
}
