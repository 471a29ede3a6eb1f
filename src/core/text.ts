import { isLongInteger, markDigits, toBase64, unmarked } from "./codec.js";

/** Tuned to run high: English averages over 4 bytes a token, code and numbers about 3. */
const BYTES_PER_TOKEN = 3.3;

export function estimateTokens(text: string): number {
  return Math.ceil(new TextEncoder().encode(text).length / BYTES_PER_TOKEN);
}

/** Shortens text to `length` characters, keeping its start and its end, where errors are. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const mark = "\n[…]\n";
  const half = Math.floor((length - mark.length) / 2);
  if (half <= 0) return "";
  // A cut between the halves of a surrogate pair makes text that providers refuse.
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-half).replace(/^[\udc00-\udfff]/, "");
  return head + mark + tail;
}

export function clipToTokens(text: string, tokens: number): string {
  const estimate = estimateTokens(text);
  return estimate <= tokens ? text : clip(text, Math.floor((text.length * tokens) / estimate));
}

/** A task or output as a model or a person reads it: text as it is, the rest as JSON without its bytes. */
export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  return stringify(value, 2, (bytes) => `[${plural(bytes.length, "byte")}]`);
}

/** Plain JSON for outside readers. Values that JSON lacks take their nearest form, and a file is Base64. */
export function toJson(value: unknown, indent?: number): string {
  return stringify(value, indent, (bytes, holder) =>
    "mediaType" in holder ? toBase64(bytes) : undefined,
  );
}

function stringify(
  value: unknown,
  indent: number | undefined,
  forBytes: (bytes: Uint8Array, holder: object) => string | undefined,
): string {
  function plain(this: Record<string, unknown>, key: string, item: unknown): unknown {
    const original = this[key]; // before a Buffer's `toJSON`
    if (original instanceof Uint8Array) return forBytes(original, this) ?? item;
    if (typeof item === "bigint") return isLongInteger(`${item}`) ? markDigits(item) : `${item}`;
    return item instanceof Map || item instanceof Set ? [...item] : item;
  }
  return unmarked(JSON.stringify(value, plain, indent) ?? "null");
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Quotes a word, if need be, for a command that the user may copy. */
export function shellWord(word: string): string {
  return /^[\w./:@=+][\w./:@=+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** How many items two lists, or characters two texts, have in common at their start. */
export function commonLength<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  let length = 0;
  while (length < a.length && length < b.length && a[length] === b[length]) length++;
  return length;
}

/** A pattern that matches the text as it is. */
export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
