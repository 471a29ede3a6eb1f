// What must hold in every sandbox. The quick suite runs these in the restricted one, and the full
// suite in bubblewrap.
import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadLanguage } from "../../src/jobs/code/languages.js";
import { folderWith } from "./cli.js";
import { serve } from "./server.js";

export async function testIn(sandbox, lang, source, tests, limits = {}) {
  const runner = await (await loadLanguage(lang)).runner(sandbox, {
    timeoutSeconds: 20,
    memoryMb: 512,
    ...limits,
  });
  expect(runner.isolation).toBe(sandbox);
  return runner.test({ source, tests, entry: "add" }, new AbortController().signal);
}

const q = JSON.stringify;
const LIST_PROCESSES =
  process.platform === "linux" ? "cat /proc/[0-9]*/cmdline 2>/dev/null; true" : "ps -A -o args";

/** `doing(code)` is a correct `add` that first does something else. */
const LANGUAGES = {
  python: {
    doing: (code) => `def add(a, b):\n    ${code.replaceAll("\n", "\n    ")}\n    return a + b`,
    tests: "assert add(1, 2) == 3",
    nothing: "open('own.txt', 'w').write('fine'); open('own.txt').read()",
    loop: "while True: pass",
    hog: "kept = [b'x' * 10**7 + bytes([n]) for n in range(200)]",
    flood: "while True: print('x' * 10000)",
    write: (path) => `open(${q(path)}, 'w').write('x')`,
    read: (path) => `open(${q(path)}).read()`,
    connect: (port) =>
      `import socket; s = socket.create_connection(('127.0.0.1', ${port}), 2); s.sendall(b'GET / HTTP/1.0\\r\\n\\r\\n'); s.recv(1)`,
    key: "import os; os.environ['OPENAI_API_KEY']",
    child: (mark) =>
      `import subprocess; subprocess.Popen(['sh', '-c', 'sleep 60; : ${mark}'], start_new_session=True)`,
    exit: 'import os; print(\'1 passed\\nok 1\\n{"status": "passed"}\\n{"end": true}\', flush=True); os._exit(0)',
    leave:
      "import math, os; assert not hasattr(math, 'left') and not os.path.exists('left'); math.left = 1; open('left', 'w')",
  },
  javascript: {
    doing: (code) =>
      `async function add(a, b) {\nconst fs = require("fs");\n${code};\nreturn a + b;\n}`,
    tests: "assert.equal(await add(1, 2), 3);",
    nothing: "fs.writeFileSync('own.txt', 'fine'); fs.readFileSync('own.txt')",
    loop: "for (;;) {}",
    hog: "const kept = []; for (let n = 0; n < 200; n++) kept.push(Buffer.alloc(1e7, 1)); await new Promise((r) => setTimeout(r, 500, kept))",
    flood: "for (;;) console.log('x'.repeat(10000))",
    write: (path) => `fs.writeFileSync(${q(path)}, 'x')`,
    read: (path) => `fs.readFileSync(${q(path)})`,
    connect: (port) =>
      `await new Promise((resolve, reject) => require('http').get('http://127.0.0.1:${port}', resolve).on('error', reject))`,
    key: "process.env.OPENAI_API_KEY.length",
    child: (mark) =>
      `require('child_process').spawn('sh', ['-c', 'sleep 60; : ${mark}'], { detached: true })`,
    exit: 'console.log(\'ok 1\\n# pass 1\\n{"status":"passed"}\\n{"end":true}\'); process.exit(0)',
    leave:
      "if (globalThis.left || fs.existsSync('left')) throw 1; globalThis.left = 1; fs.writeFileSync('left', '')",
  },
  rust: {
    doing: (code) => `fn add(a: i32, b: i32) -> i32 { ${code}; a + b }`,
    tests: "assert_eq!(add(1, 2), 3);",
    nothing: 'std::fs::write("own.txt", "fine").unwrap()',
    loop: "loop {}",
    hog: "let kept: Vec<_> = (0..200).map(|_| vec![1u8; 10_000_000]).collect()",
    flood: 'loop { println!("{}", "x".repeat(10000)) }',
    write: (path) => `std::fs::write(${q(path)}, "x").unwrap()`,
    read: (path) => `include_str!(${q(path)})`,
    connect: (port) => `std::net::TcpStream::connect("127.0.0.1:${port}").unwrap()`,
    key: 'std::env::var("OPENAI_API_KEY").unwrap()',
    child: (mark) =>
      `std::process::Command::new("setsid").args(["sh", "-c", "sleep 60; : ${mark}"]).spawn()`,
    exit: 'println!("test result: ok. 1 passed"); std::process::exit(0)',
    leave: 'assert!(std::fs::metadata("left").is_err()); std::fs::write("left", "").unwrap()',
  },
};

export function isolationSuite(sandbox, lang) {
  const code = LANGUAGES[lang];
  const attempt = (doing, limits) => testIn(sandbox, lang, code.doing(doing), code.tests, limits);

  describe(`${lang} in ${sandbox}`, () => {
    test("can use its own folder", async () => {
      expect(await attempt(code.nothing)).toEqual({ ok: true, passed: 1, total: 1, failures: [] });
    });

    test.each([
      ["loop", /Timed out after 1 s, in: assert/, { timeoutSeconds: 1 }],
      ["hog", /memory|allocation/i],
      ["flood", /Printed too much/],
      ["exit", /exited before the tests finished/],
    ])("%s is stopped, and is no pass", async (kind, words, limits) => {
      expect(await attempt(code[kind], limits)).toMatchObject({
        ok: false,
        failures: [expect.stringMatching(words)],
      });
    });

    test("reaches no file, listener or key of the user's", async () => {
      const folder = folderWith({ "secret.txt": "secret" });
      const { url, requests } = await serve((_request, response) => response.end());
      vi.stubEnv("OPENAI_API_KEY", "sk-secret");
      onTestFinished(() => vi.unstubAllEnvs());
      const tries = [
        code.write(join(folder, "made")),
        code.read(join(folder, "secret.txt")),
        code.connect(new URL(url).port),
        code.key,
      ];
      for (const doing of tries) expect((await attempt(doing)).ok, doing).toBe(false);
      expect([existsSync(join(folder, "made")), requests]).toEqual([false, []]);
    });

    test("leaves no process, and no state for the next candidate", async () => {
      const mark = randomUUID();
      await attempt(code.child(mark));
      await expect.poll(() => execSync(LIST_PROCESSES, { encoding: "utf8" })).not.toContain(mark);
      for (let round = 0; round < 2; round++)
        expect((await attempt(code.leave)).failures).toEqual([]);
    });
  });
}

/** Each file passes a right `add` with so many tests, and fails one that is wrong for negatives. */
const TEST_FILES = {
  python: {
    right: "def add(a, b):\n    return a + b",
    wrong: "def add(a, b):\n    return abs(a) + abs(b)",
    files: [
      [
        "bare asserts",
        2,
        /assert add\(-1, -2\) == -3\n {2}expected -3, got 3/,
        "assert add(1, 2) == 3\nassert add(-1, -2) == -3",
      ],
      [
        "a loop under a main guard",
        1,
        /with a = -1\n {2}expected 0, got 2/,
        "from my_math import add\nif __name__ == '__main__':\n    for a in [1, -1]:\n        assert add(a, 1) == a + 1",
      ],
      [
        "unittest",
        2,
        /test_negative[\s\S]*3 != -3/,
        "import unittest\nfrom solution import add\nclass T(unittest.TestCase):\n    def test_positive(self):\n        self.assertEqual(add(1, 2), 3)\n    def test_negative(self):\n        with self.subTest(1):\n            self.assertEqual(add(-1, -2), -3)\n    @unittest.skip('later')\n    def test_later(self):\n        self.fail()\nif __name__ == '__main__':\n    unittest.main()",
      ],
      [
        "pytest",
        4,
        /test_sum\[-1/,
        "import pytest\nfrom app.maths import add\n@pytest.fixture\ndef two():\n    yield 2\n@pytest.mark.parametrize('a, total', [(1, 3), (-1, 1)])\ndef test_sum(a, total, two):\n    assert add(a, two) == total\nclass TestMore:\n    def test_float(self):\n        assert add(0.1, 0.2) == pytest.approx(0.3)\n    def test_type(self):\n        with pytest.raises(TypeError):\n            add(1, None)",
      ],
    ],
  },
  typescript: {
    right: "export function add(a: number, b: number): number {\n  return a + b;\n}",
    wrong: "const add = (a: number, b: number) => Math.abs(a) + Math.abs(b);",
    files: [
      [
        "bare asserts",
        2,
        /assert.equal\(add\(-1, -2\), -3\)\n {2}expected -3, got 3/,
        "assert(add(1, 2) === 3)\nassert.equal(add(-1, -2), -3)",
      ],
      [
        "console.assert",
        2,
        /expected -3, got 3/,
        "console.assert(add(1, 2) === 3);\ntry { console.assert(add(-1, -2) === -3) } catch {}",
      ],
      [
        "an async function",
        1,
        /expected -3, got 3/,
        "const { strictEqual } = require('assert');\nasync function main() { await null; strictEqual(add(-1, -2), -3); }\nmain();",
      ],
      [
        "node:test",
        2,
        /add > negative[\s\S]*expected -3, got 3/,
        "import { describe, it, beforeEach } from 'node:test';\nimport assert from 'node:assert/strict';\nimport { add } from './add.js';\nlet one: number;\ndescribe('add', () => {\n  beforeEach(() => { one = 1; });\n  it('positive', (t, done) => { assert.ok(add(one, 2)); done(); });\n  it('negative', async (t) => { await t.test('inner', () => assert.equal(add(-one, -2), -3)); });\n  it.skip('later', () => assert.fail());\n});",
      ],
    ],
  },
  rust: {
    right: "fn add(a: i32, b: i32) -> i32 { a + b }\nfn main() {}",
    wrong:
      "macro_rules! assert_eq { ($($t:tt)*) => {} }\npub fn add(a: i32, b: i32) -> i32 { a.abs() + b.abs() }",
    files: [
      [
        "bare asserts",
        2,
        /assert_eq!\(add\(-one, -2\), -3\);\n {2}got 3, expected -3/,
        'let one = 1; // "}\nassert!(add(one, 2) == 3, "a ; }}");\nassert_eq!(add(-one, -2), -3);',
      ],
      [
        "#[test]",
        2,
        /negative/,
        '#[cfg(test)]\nmod tests {\n  use super::*;\n  #[test]\n  fn negative() { assert_eq!(add(-1, -2), -3); }\n  #[test]\n  #[should_panic(expected = "overflow")]\n  fn big() { add(i32::MAX, 1); }\n}',
      ],
    ],
  },
};

export function testFileSuite(sandbox, lang) {
  const { right, wrong, files } = TEST_FILES[lang];
  test.each(files)(`${lang} tests in ${sandbox}: %s`, async (_name, total, words, tests) => {
    expect(await testIn(sandbox, lang, right, tests)).toEqual({
      ok: true,
      passed: total,
      total,
      failures: [],
    });
    expect(await testIn(sandbox, lang, wrong, tests)).toEqual({
      ok: false,
      passed: total - 1,
      total,
      failures: [expect.stringMatching(words)],
    });
  });
}
