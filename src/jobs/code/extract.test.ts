import fc from "fast-check";
import { expect, test } from "vitest";
import { extractCode } from "./extract.js";
import { typescript } from "./javascript/language.js";
import { python } from "./python/language.js";
import { rust } from "./rust/language.js";
import { assemble, stubOf } from "./source.js";

const ADD = "def add(a, b):\n    return a + b";
const fence = (code, tag = "python") => `\`\`\`${tag}\n${code}\n\`\`\``;

test.each([
  ["prose around bare code", `Here is the function:\n\n${ADD}\n\nIt adds the two numbers.`, ADD],
  ["a fence in a list", `1. Write it:\n   ${fence(ADD).replaceAll("\n", "\n   ")}`, ADD],
  ["a fence on the last line of code", `\`\`\`python\n${ADD}\`\`\`\nDone.`, ADD],
  ["tests after it", `${fence(ADD)}\n${fence("def test_add():\n    assert add(1, 2) == 3")}`, ADD],
  ["usage that assigns", `${fence(ADD)}\n${fence("total = add(1, 2)\nprint(total)")}`, ADD],
  ["imports apart", `${fence("import math")}\n${fence(ADD)}`, `import math\n\n${ADD}`],
  [
    "a helper apart",
    `${fence("def plus(a, b):\n    return a + b")}\n${fence("def add(a, b):\n    return plus(a, b)")}`,
    "def plus(a, b):\n    return a + b\n\ndef add(a, b):\n    return plus(a, b)",
  ],
  ["only a shell block", fence("pip install add", "bash"), undefined],
])("%s", (_name, reply, expected) => {
  for (const entry of ["add", undefined]) expect(extractCode(reply, python, entry)).toBe(expected);
});

const STUB =
  'from typing import List\n\ndef half(x):\n    return x / 2\n\ndef mean(xs: List[int]):\n    """Don\'t round."""';

test.each([
  ["    n = len(xs)\n    return n"],
  ["n = len(xs)\nreturn n"],
  ["n = len(xs)\n    return n"],
  ["  n = len(xs)\n  return n"],
])("the body %j gets its signature, imports and helpers", (body) => {
  expect(assemble(body, stubOf(`Please implement this:\n${STUB}\n    pass`, python), python)).toBe(
    `${STUB}\n    n = len(xs)\n    return n`,
  );
});

test("what the solution repeats of the task is not there twice", () => {
  const whole = "use std::collections::{HashMap, HashSet};\nfn count(s: &str) -> usize { 0 }";
  expect(
    assemble(
      whole,
      stubOf("use std::collections::HashMap;\n/// It's easy.\nfn count(s: &str) -> usize {", rust),
      rust,
    ),
  ).toBe(whole);
  expect(assemble(`${STUB}\n    return 1`, stubOf(STUB, python), python)).toBe(
    `${STUB}\n    return 1`,
  );
});

test("a description has no stub", () => {
  expect(
    stubOf("Write a parser.\nimport duties are 5%.\nclass sizes vary.\nx = 3 is an input.", python),
  ).toBeUndefined();
});

test("code comes out of a fence as it went in, whatever is said around it", () => {
  const prose = fc.string().map((text) => text.replace(/[`~]/g, ""));
  const property = fc.property(
    prose,
    prose,
    fc.string(),
    fc.constantFrom("\n", "\r\n"),
    (before, after, value, newline) => {
      const source = `export const add = () => ${JSON.stringify(value)};`;
      expect(
        extractCode([before, "```ts", source, "```", after].join(newline), typescript, "add"),
      ).toBe(source);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});
