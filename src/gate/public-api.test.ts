import { expect, test } from "vitest";
import { apiBreaks } from "./public-api.js";

const TS =
  "export function f(a: number, b = 1): string { return ''; }\nconst g = (x) => x;\nexport { g as h };\nexport class C { m(a) {} private p() {} }\nexport interface I { a: string }";
const PY =
  "LIMIT = 3\ndef f(a, b=(1, 2)):\n    def inner(x): pass\ndef _hidden(a): pass\nclass C:\n    def __init__(self, a): pass\n    def m(self): pass";

test.each([
  ["a.ts", TS, "b = 1)", "b = 2, c?: string)", undefined],
  ["a.ts", TS, "private p() {}", "", undefined],
  ["a.ts", TS, "a: number", "a: string", /signature of f/],
  ["a.ts", TS, "b = 1", "b", /signature of f/],
  ["a.ts", TS, "(x) =>", "(x, y) =>", /signature of h/],
  ["a.ts", TS, "m(a) {}", "", /no longer exports C.m/],
  ["a.ts", TS, "a: string }", "a: number }", /signature of I.a/],
  ["a.py", PY, "2)):", "2), *, c=0):", undefined],
  ["a.py", PY, /_hidden|inner/g, "_other", undefined],
  ["a.py", PY, "f(a,", "f(renamed,", /signature of f/],
  ["a.py", PY, "(self, a)", "(self, a, b)", /signature of C.__init__/],
  ["a.py", PY, "LIMIT", "_LIMIT", /no longer exports LIMIT/],
])("API, case %#", (path, source, from, to, broken) => {
  expect(apiBreaks(path, source, source.replace(from, to))).toEqual(
    broken ? [expect.stringMatching(broken)] : [],
  );
});
