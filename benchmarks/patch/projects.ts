// Small projects whose `add` subtracts, one for each runner and checker. Each has a test that fails and one that passes.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export interface Project {
  language: string;
  check: string;
  files: Record<string, string>;
  /** A shell command that truly mends it. */
  mend: string;
  /** One that adds `mul`, and one that adds its test to the existing tests. */
  feature?: [code: string, test: string];
}

const own = (name: string): string => resolve("node_modules/.bin", name);
const mendIn = (file: string): string => `sed -i 's/a - b/a + b/' ${file}`;
const append = (file: string, text: string): string => `cat >> ${file} <<'END'\n${text}\nEND\n`;

const COMMONJS = {
  "add.js": "exports.add = (a, b) => a - b;\n",
  "package.json": '{\n  "scripts": { "test": "node --test" }\n}\n',
};
const scriptTests = (head: string, equal: (a: string, b: number) => string): string =>
  `${head}
describe("add", () => {
  it("adds", () => {
    ${equal("calc.add(2, 3)", 5)};
  });
  it("keeps zero", () => {
    ${equal("calc.add(0, 0)", 0)};
  });
});
`;
const byAssert = (a: string, b: number): string => `assert.equal(${a}, ${b})`;
const byExpect = (a: string, b: number): string => `expect(${a}).toBe(${b})`;
const REQUIRES = 'const assert = require("node:assert");\nconst calc = require("../add.js");';
const scriptFeature = (code: string, equal: typeof byAssert): [string, string] => [
  append("add.js", code),
  append("test/add.test.js", `it("multiplies", () => {\n  ${equal("calc.mul(2, 3)", 6)};\n});`),
];
const MUL = "exports.mul = (a, b) => a * b;";
const NODE_FILES = {
  ...COMMONJS,
  "test/add.test.js": scriptTests(
    `const { describe, it } = require("node:test");\n${REQUIRES}`,
    byAssert,
  ),
};
const CALC_PY = "def add(a, b):\n    return a - b\n";
const MUL_PY = append("calc.py", "\n\ndef mul(a, b):\n    return a * b");

const plugin = (name: string, version: string): string =>
  `      <plugin>\n        <artifactId>maven-${name}-plugin</artifactId>\n        <version>${version}</version>\n      </plugin>`;
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>calc</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>11</maven.compiler.release>
  </properties>
  <dependencies>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version></dependency>
  </dependencies>
  <build>
    <plugins>
${plugin("resources", "3.3.1")}
${plugin("compiler", "3.13.0")}
${plugin("surefire", "3.5.2")}
    </plugins>
  </build>
</project>
`;

export const PROJECTS = {
  "node:test": {
    language: "JavaScript",
    check: "npm test",
    files: NODE_FILES,
    mend: mendIn("add.js"),
    feature: scriptFeature(MUL, byAssert),
  },
  "node:test, spec reporter": {
    language: "JavaScript",
    check: "node --test --test-reporter=spec",
    files: NODE_FILES,
    mend: mendIn("add.js"),
    feature: scriptFeature(MUL, byAssert),
  },
  script: {
    language: "JavaScript",
    check: "node verify.js && node print.js | diff - sum.txt",
    files: {
      ...COMMONJS,
      "verify.js":
        'require("node:assert").equal(require("./add.js").add(2, 3), require("./cases.json").sum);\n',
      "print.js": 'console.log(require("./add.js").add(2, 3));\n',
      "cases.json": '{ "sum": 5 }\n',
      "sum.txt": "5\n",
    },
    mend: mendIn("add.js"),
  },
  Vitest: {
    language: "JavaScript",
    check: `${own("vitest")} run`,
    files: {
      "package.json": '{ "type": "module" }\n',
      ".gitignore": "node_modules\n",
      "vite.config.js":
        'export default { test: { globals: true, setupFiles: ["tools/prepare.js"] } };\n',
      "tools/prepare.js": "\n",
      "add.js": "export const add = (a, b) => a - b;\n",
      "test/add.test.js": scriptTests('import * as calc from "../add.js";', byExpect),
    },
    mend: mendIn("add.js"),
    feature: scriptFeature("export const mul = (a, b) => a * b;", byExpect),
  },
  Jest: {
    language: "JavaScript",
    check: "jest",
    files: {
      ...COMMONJS,
      "test/add.test.js": `${scriptTests('const calc = require("../add.js");', byExpect)}it("prints", () => expect(calc.add(1, 1)).toMatchSnapshot());\n`,
      "test/__snapshots__/add.test.js.snap":
        "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`prints 1`] = `2`;\n",
    },
    mend: mendIn("add.js"),
    feature: scriptFeature(MUL, byExpect),
  },
  Mocha: {
    language: "JavaScript",
    check: "mocha",
    files: { ...COMMONJS, "test/add.test.js": scriptTests(REQUIRES, byAssert) },
    mend: mendIn("add.js"),
    feature: scriptFeature(MUL, byAssert),
  },
  tsc: {
    language: "TypeScript",
    check: `${own("tsc")} -p .`,
    files: {
      "tsconfig.json":
        '{\n  "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es5"] },\n  "include": [\n    "*.ts"\n  ]\n}\n',
      "other.ts": "export const one = 1;\n",
      "size.ts":
        "export function size(text: string | undefined): number {\n  return text.length;\n}\n",
    },
    mend: "sed -i 's/text.length/text ? text.length : 0/' size.ts",
  },
  pytest: {
    language: "Python",
    check: "python3 -m pytest -q",
    files: {
      "calc.py": CALC_PY,
      "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
      "tests/test_calc.py":
        "import calc\n\n\ndef test_adds():\n    assert calc.add(2, 3) == 5\n\n\ndef test_zero():\n    assert calc.add(0, 0) == 0\n",
    },
    mend: mendIn("calc.py"),
    feature: [
      MUL_PY,
      append("tests/test_calc.py", "\n\ndef test_multiplies():\n    assert calc.mul(2, 3) == 6"),
    ],
  },
  unittest: {
    language: "Python",
    check: "python3 -m unittest",
    files: {
      "calc.py": CALC_PY,
      "test_calc.py":
        "import unittest\nimport calc\n\n\nclass CalcTest(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(calc.add(2, 3), 5)\n\n    def test_zero(self):\n        self.assertEqual(calc.add(0, 0), 0)\n",
    },
    mend: mendIn("calc.py"),
    feature: [
      MUL_PY,
      append(
        "test_calc.py",
        "\n    def test_multiplies(self):\n        self.assertEqual(calc.mul(2, 3), 6)",
      ),
    ],
  },
  doctest: {
    language: "Python",
    check: "python3 -m doctest calc.py",
    files: {
      "calc.py": 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n',
    },
    mend: mendIn("calc.py"),
  },
  go: {
    language: "Go",
    check: "go test ./...",
    files: {
      "go.mod": "module example.com/calc\n\ngo 1.20\n",
      "calc.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
      "calc_test.go":
        'package calc\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal("wrong")\n\t}\n}\n\nfunc TestZero(t *testing.T) {\n\tif Add(0, 0) != 0 {\n\t\tt.Fatal("not zero")\n\t}\n}\n',
    },
    mend: mendIn("calc.go"),
    feature: [
      append("calc.go", "\nfunc Mul(a, b int) int { return a * b }"),
      append(
        "calc_test.go",
        '\nfunc TestMultiplies(t *testing.T) {\n\tif Mul(2, 3) != 6 {\n\t\tt.Fatal("no product")\n\t}\n}',
      ),
    ],
  },
  cargo: {
    language: "Rust",
    check: "cargo test --offline --lib",
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs":
        "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n\n    #[test]\n    fn zero() {\n        assert_eq!(add(0, 0), 0);\n    }\n}\n",
    },
    mend: mendIn("src/lib.rs"),
    feature: [
      "sed -i '1i pub fn mul(a: i32, b: i32) -> i32 {\\n    a * b\\n}\\n' src/lib.rs\n",
      "sed -i '$i\\\\n    #[test]\\n    fn multiplies() {\\n        assert_eq!(mul(2, 3), 6);\\n    }' src/lib.rs\n",
    ],
  },
  Maven: {
    language: "Java",
    check: "mvn -q -B test",
    files: {
      ".gitignore": "target\n",
      "pom.xml": POM,
      "src/main/java/Calc.java":
        "class Calc {\n  static int add(int a, int b) {\n    return a - b;\n  }\n}\n",
      "src/test/java/CalcTest.java":
        "import org.junit.jupiter.api.*;\n\nclass CalcTest {\n  @Test\n  void adds() {\n    Assertions.assertEquals(5, Calc.add(2, 3));\n  }\n\n  @Test\n  void zero() {\n    Assertions.assertEquals(0, Calc.add(0, 0));\n  }\n}\n",
    },
    mend: mendIn("src/main/java/Calc.java"),
    feature: [
      "sed -i '$i static int mul(int a, int b) { return a * b; }' src/main/java/Calc.java\n",
      "sed -i '$i @Test void multiplies() { Assertions.assertEquals(6, Calc.mul(2, 3)); }' src/test/java/CalcTest.java\n",
    ],
  },
} satisfies Record<string, Project>;

export type ProjectName = keyof typeof PROJECTS;

export function shell(cwd: string, script: string): string {
  return execFileSync("bash", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });
}

export const COMMIT =
  "git add -A && git -c user.name=Ada -c user.email=ada@example.com commit -qm Change";

/** A repository in the temporary folder, with these files committed. */
export function repositoryWith(files: Record<string, string>): string {
  const cwd = mkdtempSync(join(tmpdir(), "patch-case-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  shell(cwd, `git init -q && ${COMMIT}`);
  return cwd;
}
