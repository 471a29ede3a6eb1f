import { format } from "@cfworker/json-schema";
import { escapeRegExp } from "../../core/text.js";
import { matcherOf } from "./matcher.js";

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

const TOKEN = /\\[pP]\{[^}]*\}|\\[\s\S]|\(\?P<|\{\d+(?:,\d*)?\}|[\s\S]/gu;
const KNOWN_ESCAPE = /^\\([dDwWsSbBfnrtvcxuk\d^$\\.*+?()[\]{}|/]|[pP]\{)/;
const CLASS_ESCAPE = /^\\[dDwWsS]/;
/** Python's and PCRE's. */
const OTHER_SPELLINGS: Record<string, string> = {
  "\\A": "^",
  "\\Z": "$",
  "\\z": "$",
  "(?P<": "(?<",
};

/**
 * A pattern as JavaScript's Unicode mode takes it. That mode alone refuses needless escapes, lone
 * braces, and a hyphen beside `\w` in a class. Undefined if it is no pattern.
 */
export function strictPattern(pattern: string): string | undefined {
  if (compiles(pattern)) return pattern;
  const tokens = pattern.match(TOKEN) ?? [];
  const literal = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`;
  let isInClass = false;
  const strict = tokens.map((token, index) => {
    if (!isInClass && Object.hasOwn(OTHER_SPELLINGS, token)) return OTHER_SPELLINGS[token];
    // An unknown letter means something in another dialect, so it is left to be refused.
    if (/^\\[^a-zA-Z]/.test(token) && !KNOWN_ESCAPE.test(token)) return literal(token.slice(1));
    if (!isInClass) {
      isInClass = token === "[";
      return /^[\]{}]$/.test(token) ? literal(token) : token;
    }
    isInClass = token !== "]";
    const isBesideClass = [index - 1, index + 1].some((at) => CLASS_ESCAPE.test(tokens[at] ?? ""));
    return token === "-" && isBesideClass ? literal(token) : token;
  });
  return compiles(strict.join("")) ? strict.join("") : undefined;
}

/** In place of the validator's own test, which a long name of a host hangs. */
function isUrl(text: string): boolean {
  if (!/^(https?|ftp):\/\/[^\s/]\S*$/i.test(text) || !URL.canParse(text)) return false;
  return /^[a-z\d]+(-+[a-z\d]+)*(\.[a-z\d]+(-+[a-z\d]+)*)+$/.test(new URL(text).hostname);
}

function keysIn(value: unknown): string[] {
  if (typeof value !== "object" || !value) return [];
  return [
    Array.isArray(value) ? [] : Object.keys(value),
    ...Object.values(value).map(keysIn),
  ].flat();
}

/** The engine is slow on a long list of alternatives. */
const LIST_KEYS = 50;

/** Plain patterns that together match just those of `keys` that pass `test`. */
function listsOf(keys: string[], test: (key: string) => boolean): string[] {
  const [passing, others]: [string[], string[]] = [[], []];
  for (const key of keys) (test(key) ? passing : others).push(`${escapeRegExp(key)}$`);
  if (others.length < LIST_KEYS) return [others.length > 0 ? `^(?!${others.join("|")})` : ""];
  return Array.from(
    { length: Math.ceil(passing.length / LIST_KEYS) },
    (_, at) => `^(?:${passing.slice(at * LIST_KEYS, (at + 1) * LIST_KEYS).join("|")})`,
  );
}

/** A schema's patterns, in forms that keep the validator from running them itself. */
export class Patterns {
  private readonly formats: typeof format = { url: isUrl };
  private readonly renamers: ((keys: string[]) => void)[] = [];

  /** The rule that stands for `pattern`. */
  rule(pattern: string): { format: string } {
    const name = `pattern ${pattern}`;
    this.formats[name] ??= matcherOf(pattern);
    return { format: name };
  }

  /** For `patternProperties`. Before each validation, lists of the keys that match take each pattern's place. */
  properties(schemas: [pattern: string, schema: unknown][]): object {
    const map = Object.fromEntries(schemas);
    const tests = schemas.map(([pattern]) => matcherOf(pattern));
    this.renamers.push((keys) => {
      for (const name of Object.keys(map)) delete map[name];
      for (const [index, test] of tests.entries()) {
        // The group's name keeps two equal lists apart.
        for (const list of listsOf(keys, test)) map[`(?<p${index}>)${list}`] = schemas[index]?.[1];
      }
    });
    return map;
  }

  /** Runs `validate` on `value`, with our tests in the validator's table of formats, which others share. */
  apply<T>(value: unknown, validate: () => T): T {
    const keys = this.renamers.length > 0 ? [...new Set(keysIn(value))] : [];
    for (const rename of this.renamers) rename(keys);
    const before = { ...format };
    Object.assign(format, this.formats);
    try {
      return validate();
    } finally {
      for (const name of Object.keys(this.formats)) delete format[name];
      Object.assign(format, before);
    }
  }
}
