import fc from "fast-check";
import { expect, test } from "vitest";
import { matcherOf } from "./matcher.js";

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("a", "b", ".", "[^a]", "\\w", "\\p{L}", "😀", "\\1", "\\2"),
    fc
      .tuple(fc.constantFrom("(", "(?:"), tie("pattern"))
      .map(([open, inner]) => `${open}${inner})`),
  ),
  term: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("a", "b", "^", "$", "\\b", "|"),
    fc
      .tuple(tie("atom"), fc.constantFrom("", "*", "+", "?", "*?", "{2}", "{0,2}"))
      .map((parts) => parts.join("")),
    fc
      .tuple(fc.constantFrom("=", "!", "<=", "<!"), tie("pattern"))
      .map(([kind, inner]) => `(?${kind}${inner})`),
  ),
  pattern: fc.array(tie("term"), { maxLength: 4 }).map((terms) => terms.join("")),
}));

test("it says what the built-in engine says", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "😀"), maxLength: 6 });
  const property = fc.property(pattern, fc.array(text, { minLength: 5 }), (inner, texts) => {
    const source = `^(?:${inner})$${/\\\d/.test(inner) ? "()()" : ""}`;
    expect(texts.map(matcherOf(source))).toEqual(
      texts.map((each) => new RegExp(source, "u").test(each)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const SENTENCE = "The quick brown foxes jumped over several lazy dogs ".repeat(20);

test.each([
  String.raw`^(\w+\s?)*$`,
  String.raw`^(?=(\w+\s?)*$)(?!\d)`,
  String.raw`(?<=^(\s?\w+)*)$`,
])("%s ends on a long sentence", (source) =>
  expect([`${SENTENCE}end`, `.${SENTENCE}end.`].map(matcherOf(source))).toEqual([true, false]),
);

test("what cannot be told in time is refused by name", () => {
  expect(() => matcherOf(String.raw`^(.*)(.*)(.*)\1\2\3!$`)(SENTENCE)).toThrow(
    /pattern .* takes too long/,
  );
});
