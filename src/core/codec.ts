import { usageError } from "./errors.js";

export const TAG = "$type";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Deeper nesting is junk, and would overflow the stack of whatever walks the value. */
export const MAX_DEPTH = 200;

/** In a string, it stands before the digits of a long integer. It is random, so that no data holds it. */
const DIGITS_MARK = `digits${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const MARKED_DIGITS = new RegExp(`"${DIGITS_MARK}(-?\\d+)"`, "g");
export const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Whether a number would not give these digits back. */
export const isLongInteger = (digits: string): boolean =>
  /^-?\d{16,}$/.test(digits) && `${Number(digits)}` !== digits;

/** JSON text in which each long integer is a marked string, which any parser leaves as it is. */
function markLongIntegers(text: string): string {
  return text.replace(STRING_OR_NUMBER, (token) =>
    isLongInteger(token) ? `"${DIGITS_MARK}${token}"` : token,
  );
}

/** For `JSON.stringify`: a big integer as a marked string, of which `unmarked` makes a number again. */
export const markDigits = (value: bigint): string => `${DIGITS_MARK}${value}`;
export const unmarked = (json: string): string => json.replace(MARKED_DIGITS, "$1");

/** An integer that a number would round becomes a `bigint`. Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  // Most texts are plainly not, and an exception takes a hundred times as long.
  if (!/^\s*([[{"\d-]|true|false|null)/.test(text)) return undefined;
  try {
    const value = JSON.parse(text);
    if (!/\d{16}/.test(text)) return value;
    return JSON.parse(markLongIntegers(text), (_key, item) =>
      typeof item === "string" && item.startsWith(DIGITS_MARK)
        ? BigInt(item.slice(DIGITS_MARK.length))
        : item,
    );
  } catch {
    return undefined;
  }
}

/** A copy of JSON data, with something else in place of each `bigint`. */
export function replaceBigInts<T>(value: T, replace: (integer: bigint) => unknown): T {
  const json = JSON.stringify(value, (_key, item) =>
    typeof item === "bigint" ? replace(item) : item,
  );
  return json === undefined ? value : JSON.parse(json);
}

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

/** So is a value that holds itself. */
export function isNestedTooDeep(value: unknown): boolean {
  let level = [value];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) return true;
    level = [...new Set(level)].flatMap((each) =>
      isLeaf(each) ? [] : Object.values(each as object),
    );
  }
  return false;
}

/** `name` is how a message calls the value, as in "The task". */
export function refuseDeep(value: unknown, name: string): void {
  if (isNestedTooDeep(value)) throw usageError(`${name} ${TOO_DEEP}. Flatten it.`);
}

function isLeaf(value: unknown): boolean {
  if (typeof value !== "object" || !value) return true;
  const { toJSON } = value as { toJSON?: unknown };
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer || typeof toJSON === "function";
}

export function toBase64(bytes: Uint8Array): string {
  // Node 20 has only `Buffer` for this, and other runtimes have only the method.
  return (
    globalThis.Buffer?.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64") ??
    (bytes as Uint8Array & { toBase64(): string }).toBase64()
  );
}

/** What a value holds within its lists and records, each with its path. Objects with a `toJSON` count as one. */
export function* leavesOf(value: unknown, path = ""): Generator<[path: string, leaf: unknown]> {
  if (isLeaf(value)) yield [path, value];
  else
    for (const [key, item] of Object.entries(value as object))
      yield* leavesOf(item, `${path}.${key}`);
}

/** The tagged form of a value that JSON would lose or change; otherwise undefined. */
function tagged(value: unknown): [tag: string, value: unknown] | undefined {
  if (typeof value === "bigint") return ["BigInt", String(value)];
  if (typeof value === "number") return Number.isFinite(value) ? undefined : ["Number", `${value}`];
  if (!isRecord(value)) return undefined;
  if (value instanceof Date) return ["Date", value.getTime()];
  if (value instanceof Map) return ["Map", [...value]];
  if (value instanceof Set) return ["Set", [...value]];
  if (value instanceof Uint8Array) return ["Bytes", toBase64(value)];
  return TAG in value ? ["Object", Object.entries(value)] : undefined;
}

const REVIVERS: Record<string, (value: never) => unknown> = {
  BigInt: (value: string) => BigInt(value),
  Number: (value: string) => Number(value),
  Date: (value: number) => new Date(value),
  Map: (value: [unknown, unknown][]) => new Map(value),
  Set: (value: unknown[]) => new Set(value),
  Bytes: (value: string) => Buffer.from(value, "base64"),
  Object: (value: [string, unknown][]) => Object.fromEntries(value),
};

/** For `JSON.stringify`. `this[key]` is the value before `toJSON`, which turns a date into text. */
export function replacer(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const form = tagged(this[key]) ?? (value === this[key] ? undefined : tagged(value));
  return form ? { [TAG]: form[0], value: form[1] } : value;
}

/** JSON that also keeps dates, maps, sets, bytes, big integers and non-finite numbers. */
export function encode(value: unknown): string {
  return JSON.stringify(value, replacer) ?? "null";
}

/** `more` revives the tags that a caller's own replacer wrote. */
export function decode<T>(text: string, more?: typeof REVIVERS): T {
  if (!text.includes(`"${TAG}"`)) return JSON.parse(text);
  const revivers = { ...REVIVERS, ...more };
  return JSON.parse(text, (_key, value) =>
    isRecord(value) && TAG in value ? revivers[String(value[TAG])]?.(value.value as never) : value,
  );
}
