// A model that writes LaTeX or a Windows path in JSON often leaves its backslashes single.

const ESCAPE = /\\(u[\da-fA-F]{4}|[\s\S])/g;
/** These are valid escapes, but nobody means a form feed and "rac", or a tab and "imes". */
const MEANT_AS_TEXT =
  /^([bf][a-z]|(times|theta|tau|tilde|rho|right(arrow)?|nabla|neq)\b|text(bf|it)?\{)/;

function isLost(escaped: string, index: number, json: string): boolean {
  if (escaped.length === 1 && !`"'\\/bfnrt`.includes(escaped)) return true;
  const isPath = /^\W[A-Z]:\\[tr]\w\w/.test(json.slice(Math.max(0, index - 3), index + 4));
  return isPath || MEANT_AS_TEXT.test(json.slice(index + 1, index + 12));
}

/** JSON text in which each backslash that was meant as one is written twice. */
export function keepingBackslashes(json: string): string {
  return json.replace(ESCAPE, (all, escaped: string, index: number) =>
    isLost(escaped, index, json) ? `\\${all}` : all,
  );
}

/** Whether to read this JSON would drop a backslash, or make a control character of it. */
export function hasLostBackslash(json: string): boolean {
  return keepingBackslashes(json).length > json.length;
}
