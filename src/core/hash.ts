import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { isRecord, replacer } from "./codec.js";
import type { Attachment } from "./model.js";

const attachmentHashes = new WeakMap<Attachment, string>();

/** Worked out once, as an attachment is in every prompt of its run. */
export function hashAttachment(attachment: Attachment): string {
  const { data } = attachment;
  const known =
    attachmentHashes.get(attachment) ??
    (typeof data === "string" ? hash(data) : bytesToHex(sha256(data)));
  attachmentHashes.set(attachment, known);
  return known;
}

function digest(value: unknown, onOpaque?: () => void): string {
  const text = JSON.stringify(value, function (this: Record<string, unknown>, key, raw) {
    const item = replacer.call(this, key, raw);
    if (typeof item === "function") onOpaque?.();
    if (!isRecord(item)) return item;
    const prototype = Object.getPrototypeOf(item);
    if (prototype !== Object.prototype && prototype !== null) onOpaque?.();
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return bytesToHex(sha256(utf8ToBytes(text ?? "")).subarray(0, 16));
}

/** A digest of a value's content. The order of an object's keys does not matter. */
export function hash(value: unknown): string {
  return digest(value);
}

/** As `hash`, but undefined where equal digests would not prove equal values. */
export function fingerprint(value: unknown): string | undefined {
  let opaque = false;
  try {
    const result = digest(value, () => {
      opaque = true;
    });
    return opaque ? undefined : result;
  } catch {
    return undefined; // circular
  }
}

/** From 0 up to 1, and always the same for the same value. */
export const drawFrom = (value: unknown): number =>
  Number.parseInt(hash(value).slice(0, 8), 16) / 2 ** 32;
