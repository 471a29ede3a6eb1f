// Code in any of the usual languages, read only as far as words, literals and marks.

/** A longer line is minified, or data. */
const MAX_LINE_CHARS = 2000;
const TOKEN =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\/\/.*|#(?![[!\w]).*|\d[\w.]*|[\w$]+|[=!<>]=+|&&|\|\||=>|\S/g;
const IMPORT =
  /^\s*(import|from \S+ import|use|package)\b|= require\([^)]*\);?\s*$|^\s*\} from |^\t(\w+ )?"[\w./-]+"\s*$/;
/** Up to where a declaration's names end: its body, or else its value, its arguments or its type. */
const HEAD =
  /^.*?\b(?:def|function|func|fn)\b[^{]*|^\s*export \{.*|^[^=({:]*(?=[({:]|=[^=>])|^\s*\w+ +[\w.*[\]]+ *(`.*)?$/;

export const isImport = (line: string): boolean => IMPORT.test(line);
export const hasNoCode = (line: string): boolean =>
  /^\s*(\/\/|#(?!\[)|\/?\*|[\])};,\s]*$)/.test(line);

/** Without its comment. */
export function tokensOf(line: string): string[] {
  const tokens = line.slice(0, MAX_LINE_CHARS).match(TOKEN) ?? [];
  return tokens.filter((token) => !/^(\/\/|#.)/.test(token));
}

/** `line`, with each token replaced by what `change` gives for it. */
export function mapTokens(line: string, change: (token: string) => string): string {
  return line.length > MAX_LINE_CHARS ? line : line.replace(TOKEN, change);
}

export const isString = (token: string): boolean => /^["'`]./s.test(token);
export const isLiteral = (token: string): boolean =>
  isString(token) || /^(\d|(true|false|null|nil|none|undefined)$)/i.test(token);
export const isName = (token: string): boolean => /^[\w$]/.test(token) && !isLiteral(token);

/** The same for two spellings of some code that a formatter would turn into one another. */
export function plainCode(lines: readonly string[]): string {
  const tokens = lines.flatMap((line) => (line.length > MAX_LINE_CHARS ? line : tokensOf(line)));
  return tokens
    .filter((token) => token !== "," && token !== ";")
    .map((token) => (isString(token) ? `"${token.slice(1, -1)}"` : token))
    .join(" ");
}

/** The names that a line may declare, among its keywords and types. One that only uses names has none. */
export function declaredNames(line: string): string[] {
  const [head = ""] = HEAD.exec(line.slice(0, MAX_LINE_CHARS).trimEnd()) ?? [];
  const names = hasNoCode(line) || isImport(line) ? [] : tokensOf(head).filter(isName);
  return /^(return|throw|raise|new|yield|await|if|elif|else|for|while|case|assert)$/.test(
    names[0] ?? "",
  )
    ? []
    : names;
}
