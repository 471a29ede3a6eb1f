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
