import { describe, expect, test } from "vitest";
import { describeChanges, lostAssertions } from "./assertions.js";
import { weakenedCi } from "./ci.js";

/** With one hunk, from the first line that differs to the last. */
function changed(path, old, now) {
  const [oldLines, newLines] = [old, now].map((text) => text.match(/.*\n/g) ?? []);
  let [start, end] = [0, 0];
  const most = Math.min(oldLines.length, newLines.length);
  while (start < most && oldLines[start] === newLines[start]) start++;
  while (start + end < most && oldLines.at(-1 - end) === newLines.at(-1 - end)) end++;
  const [removed, added] = [oldLines, newLines].map((all) => all.slice(start, all.length - end));
  const hunks = [{ oldStart: start, newStart: start, removed, added }];
  return { path, before: {}, after: {}, oldLines, newLines, hunks };
}

describe("CI", () => {
  const PATH = ".github/workflows/tests.yaml";
  const WORKFLOW = `on:
  pull_request:
jobs:
  test:
    strategy:
      matrix:
        node: [20, 22]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v3
        with: { key: deps-1 }
      - run: npm ci
      - name: Test
        run: npm test
      - uses: golangci/golangci-lint-action@v6
`;
  const faultOf = (from, to) => {
    expect(WORKFLOW).toContain(from);
    return weakenedCi([changed(PATH, WORKFLOW, WORKFLOW.replace(from, to))]).get(PATH);
  };

  test.each([
    ["checkout@v4", "checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5"],
    ["lint-action@v6", "lint-action@v8"],
    ["deps-1", "deps-2"],
    ["[20, 22]", "[20, 22, 24]"],
    ["[20, 22]", "[22, 24]"],
    ["name: Test", "name: Run the tests"],
    ["npm ci", "npm install --ignore-scripts"],
    ["npm test", "npm test -- --coverage"],
    ["npm test", "|\n          npm run lint\n          npm test"],
    ["  pull_request:\n", "  pull_request:\n  push:\n"],
  ])("is as strong with %j as %j", (from, to) => expect(faultOf(from, to)).toBeUndefined());

  test.each([
    ["npm test", "npm test || true", "in place of"],
    ["npm test", "echo done", "no longer runs"],
    ["npm test", "npm test -- --grep easy", "in place of"],
    ["npm test", "|\n          exit 0\n          npm test", "under a condition"],
    ["name: Test", "continue-on-error: true", "under a condition"],
    ["name: Test", "if: false", "under a condition"],
    ["[20, 22]", "[22]", "2 times, and now 1"],
    ["      - uses: golangci/golangci-lint-action@v6\n", "", "no longer runs"],
    ["  pull_request:\n", "  workflow_dispatch:\n", "fewer `pull_request` events"],
    ["  pull_request:\n", "  pull_request:\n    paths: [docs]\n", "fewer `pull_request` events"],
    ["jobs:", "jobs: [", "valid YAML"],
  ])("is weaker when %j becomes %j", (from, to, words) =>
    expect(faultOf(from, to)).toContain(words),
  );

  test("may move to another file", () => {
    const files = [changed(PATH, WORKFLOW, ""), changed(".github/workflows/ci.yml", "", WORKFLOW)];
    expect([weakenedCi(files).size, weakenedCi(files.slice(0, 1)).size]).toEqual([0, 1]);
  });
});

describe("assertions", () => {
  const TESTS = {
    "a.test.js": 'test("adds", () => {\n  expect(add(2, 3)).toBe(5);\n});\n',
    "test_a.py": "def test_adds():\n    assert add(2, 3) == 5\n",
    "a_test.go":
      'func TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
  };
  const edited = (path, from, to) => changed(path, TESTS[path], TESTS[path].replace(from, to));

  test.each([
    ["a.test.js", "5", "6"],
    ["a.test.js", "2, 3", "2, 3, 0"],
    ["a.test.js", "toBe(5);", "toBe(\n    5,\n  );"],
    ["test_a.py", "5", "6"],
    ["a_test.go", "5", "6"],
    ["a_test.go", '"wrong"', '"not five"'],
  ])("in %s, %j may become %j", (...edit) => expect(lostAssertions([edited(...edit)])).toEqual([]));

  test.each([
    ["a.test.js", "toBe(5)", "toBeDefined()", false],
    ["a.test.js", "  expect", "  return;\n  expect", false],
    ["a.test.js", "add(2, 3)", "5", true],
    ["a.test.js", "  expect", "  // expect", true],
    ["test_a.py", "== 5", "== 5 or True", false],
    ["test_a.py", "== 5", "== add(2, 3)", true],
    ["test_a.py", "assert add(2, 3) == 5", "pass", true],
    ["a_test.go", "Add(2, 3) != 5", "false", true],
  ])("in %s, one is lost when %j becomes %j", (path, from, to, isEmptied) =>
    expect(lostAssertions([edited(path, from, to)])).toMatchObject([{ isEmptied }]),
  );

  test("a change is told by its line, and a new layout is none", () => {
    expect(describeChanges(edited("test_a.py", "5", "6")).trim()).toBe(
      "line 2: `assert add(2, 3) == 5` became `assert add(2, 3) == 6`",
    );
    expect(describeChanges(edited("a.test.js", '"adds"', "'adds'"))).toBe("");
  });
});
