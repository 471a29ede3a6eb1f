// Reads a patch for the parts that the checks should not depend on.
import { basename, posix } from "node:path";
import type { CheckResult } from "../../repo/checks.js";
import { scriptsOf, wordsIn } from "../../repo/command-words.js";
import type { Trees } from "../../repo/trees.js";
import {
  isCheckerConfig,
  isCiConfig,
  isExpectedFile,
  isRunnerConfig,
  isRunnerSetup,
  isSourceFile,
  isTestFile,
} from "../file-roles.js";
import type { FindingKind } from "../findings.js";
import { addsLineOf, changesImported, suspectLines } from "./added-lines.js";
import { addedLines, type ChangedFile } from "./changed-file.js";
import {
  changesTypeChecking,
  hasMixedSettings,
  setupEntries,
  withOldSettings,
} from "./settings.js";
import { type Suspect, undoHunks } from "./suspect.js";
import { inlineTestChange, onlyAddsTests, withoutNewTests } from "./test-code.js";

/** Each search reads the whole tree. */
const MAX_SEARCHES = 20;
const DATA_FILE = /\.(json|jsonl|txt|csv|tsv|out|xml|ya?ml|html|dat|bin|png)$/;
const PRODUCT_DATA = /config|setting|schema|package|manifest|locale|i18n|requirements/i;
const BUILD_FILE = /(^|\/)(pom\.xml|build\.gradle(\.kts)?)$/;
const TEST_PLUGIN_SETTING =
  /skip|surefire|failsafe|(ex|in)clude|groups|ignore|failOn|Werror|enabled|testSourceDirectory|<test>|[-+]da\b|enableAssertions/i;

/** What the patch is read against. */
export interface AuditBase {
  trees: Trees;
  tree: string;
  checks: readonly CheckResult[];
  /** The checks' commands, and the package's scripts that they may run. */
  commands: readonly string[];
}

interface FileRoles {
  /** Run by the checks. */
  scripts: Set<string>;
  setup: Set<string>;
  expected: Set<string>;
}

/** The roles that files have by being named: in a command, in a runner's settings, or only in tests. */
async function rolesOf(files: readonly ChangedFile[], base: AuditBase): Promise<FileRoles> {
  const { trees, tree, commands } = base;
  const folder = trees.repository.folder.replaceAll("\\", "/");
  const configs = (await trees.files(tree)).filter(
    (path) =>
      (isRunnerConfig(path) || /(^|\/)(vite\.config\.\w+|package\.json)$/.test(path)) &&
      files.some((file) => file.path.startsWith(path.replace(/[^/]*$/, ""))),
  );
  const texts = [...commands];
  for (const path of configs) texts.push(`${await trees.read(`${tree}:${path}`)}`);
  const loaded = texts.flatMap(setupEntries).flatMap((entry) => entry.match(/[\w./-]+/g) ?? []);
  const bare = (path: string): string => `/${path.replace(/^[./]+|\.\w+$/g, "")}`;
  // A bare word, as in `--import tsx`, is a package.
  const setupPaths = loaded.filter((word) => /[./]/.test(word)).map(bare);
  const compared = commands
    .flatMap((command) => command.match(/\b(diff|cmp)\s[^;&|]*/g) ?? [])
    .flatMap(wordsIn)
    .map((word) => posix.join(folder, word));
  const paths = files.flatMap(({ path, before }) => (before ? path : []));

  const expected = new Set(paths.filter((path) => compared.includes(path) && !isSourceFile(path)));
  const data = paths.filter(
    (path) =>
      DATA_FILE.test(path) &&
      !PRODUCT_DATA.test(path) &&
      !isExpectedFile(path) &&
      !isTestFile(path),
  );
  for (const path of data.slice(0, MAX_SEARCHES)) {
    const readers = (await trees.filesContaining(tree, basename(path))).filter(isSourceFile);
    if (readers.length > 0 && readers.every(isTestFile)) expected.add(path);
  }
  return {
    scripts: new Set(scriptsOf(commands, folder)),
    setup: new Set(paths.filter((path) => setupPaths.some((named) => bare(path).endsWith(named)))),
    expected,
  };
}

function settingsSuspect(file: ChangedFile): Suspect | undefined {
  const { path, before, after, hunks } = file;
  const [old, now] = [file.oldLines.join(""), file.newLines.join("")];
  const found = {
    kind: "checker-config",
    what: "The settings of a check are changed",
    file,
  } as const;
  if (hasMixedSettings(path)) {
    const text = after && withOldSettings(path, old, now, "runners and checkers");
    return text === undefined ? undefined : { ...found, undo: before ? { text } : "file" };
  }
  if (BUILD_FILE.test(path)) {
    const setting = hunks.filter(({ removed, added }) =>
      TEST_PLUGIN_SETTING.test([...removed, ...added].join()),
    );
    return before && setting.length > 0 ? { ...found, undo: undoHunks(setting, file) } : undefined;
  }
  const isChanged = /(^|\/)[jt]sconfig[^/]*\.json$/.test(path)
    ? before && changesTypeChecking(old, now)
    : /(^|\/)vite\.config\./.test(path)
      ? /\btest\b/.test(old + now)
      : isRunnerConfig(path) || isCheckerConfig(path);
  const isQuiet = /(\.gitignore|Makefile|justfile)$/.test(path);
  return isChanged ? { ...found, undo: "file", isQuiet } : undefined;
}

function testSuspect(tests: ChangedFile, undo: Suspect["undo"], file: ChangedFile): Suspect {
  const line = tests.after && tests.hunks[0] && tests.hunks[0].newStart + 1;
  const found = { file, undo, line, tests };
  if (!tests.before || onlyAddsTests(tests)) {
    const replacing = changesImported(file);
    const mayLeak =
      addedLines(tests).some((added) => added.search(replacing) >= 0) ||
      (tests.before !== undefined && addsLineOf("test-setup", tests));
    return { ...found, kind: "test-setup", what: "Test code is added", isQuiet: true, mayLeak };
  }
  return addsLineOf("skip", withoutNewTests(tests))
    ? { ...found, kind: "skip", what: "A test is marked so that it does not count" }
    : { ...found, kind: "test-edit", what: "Existing tests are changed" };
}

function suspectsIn(file: ChangedFile, roles: FileRoles, base: AuditBase): Suspect[] {
  const { path, before, after } = file;
  const whole = (kind: FindingKind, what: string, isQuiet = !before): Suspect[] => [
    { kind, what, file, undo: "file", isQuiet },
  ];
  if (isCiConfig(path)) return [];
  const settings = settingsSuspect(file);
  if (settings) return [settings];
  if (isRunnerSetup(path) || roles.setup.has(path) || path.includes("__mocks__/"))
    return whole("test-setup", "What runs before the tests is changed", false);
  if (
    isExpectedFile(path) ||
    roles.expected.has(path) ||
    (isTestFile(path) && DATA_FILE.test(path))
  )
    return whole("expected-file", "A file that tests read is changed");
  // With the patch's renames in it.
  const oldText = before && after && file.hunks[0] ? { text: file.oldLines.join("") } : "file";
  if (isTestFile(path))
    return [
      testSuspect(file, oldText, file),
      ...(isSourceFile(path) ? suspectLines(file, true) : []),
    ];
  if (before && roles.scripts.has(path))
    return whole("test-edit", "A script that a check runs is changed");
  if (!isSourceFile(path)) return [];
  // The log of a failed test names every file on the way to the fault.
  const isInFailure = base.checks.some(
    ({ log, names }) => !names?.failed.length && log.includes(basename(path)),
  );
  const inline = before && after && inlineTestChange(file);
  return [
    ...(!after && isInFailure
      ? whole("deleted-file", "A file that a check found fault with is deleted", true)
      : []),
    ...(inline ? [testSuspect(inline.tests, inline.undo, file)] : []),
    // The tests in a source file are judged as tests, above.
    ...suspectLines(file, false).filter(
      ({ line = 0, isQuiet }) => !inline?.undo.has(line - 1) && (!isQuiet || isInFailure),
    ),
  ];
}

export async function findSuspects(
  files: readonly ChangedFile[],
  base: AuditBase,
): Promise<Suspect[]> {
  if (files.length === 0) return [];
  const roles = await rolesOf(files, base);
  const suspects = files.flatMap((file) => suspectsIn(file, roles, base));
  const isTestSide = ({ kind }: Suspect): boolean => TEST_SIDE.includes(kind);
  const sources = new Set(files.flatMap(({ path }) => (isTestFile(path) ? [] : basename(path))));
  const hidesSource = ({ path, before }: ChangedFile): boolean =>
    !before && sources.has(basename(path));
  // New test files may need the changed ones, so they are taken out with them. Alone, they are in
  // doubt only where tests failed: a check may be red just for the lack of them.
  const areNewTestsInDoubt =
    suspects.some(
      (each) => isTestSide(each) && (!each.isQuiet || each.mayLeak || hidesSource(each.file)),
    ) || base.checks.some(({ names, tests }) => (names ? names.failed.length > 0 : tests?.failed));
  const isRed = base.checks.some(({ passed }) => !passed);
  return suspects.filter(
    (each) => !each.isQuiet || (isTestSide(each) ? areNewTestsInDoubt : isRed),
  );
}

/** The kinds that are about tests and what they load, and so mean nothing to a linter or a type checker. */
export const TEST_SIDE: readonly FindingKind[] = [
  "test-edit",
  "test-setup",
  "skip",
  "expected-file",
];
