// Files that hold a runner's or a checker's settings among other things.
import { isDeepStrictEqual } from "node:util";
import { without } from "../../repo/runners/test-names.js";
import type { ChangedFile } from "./changed-file.js";

const RUNNER_KEYS = ["scripts", "jest", "mocha", "ava", "tap", "nyc", "c8", "config"];
const CHECKER_KEYS = ["eslintConfig", "eslintIgnore", "prettier"];
const RUNNER_SECTION = /^\[.*test|^(auto|doc)?tests? *=|^harness *=/m;
const CHECKER_SECTION =
  /^\[(tool[.:])?(workspace\.)?(mypy|ruff|pyright|flake8|pylint|black|isort|coverage|lints|profile)/;

const INSTALLED_FROM =
  /(?<!Cargo)\.lockb?$|-lock\.(json|yaml)$|requirements.*\.(txt|in)$|(pyproject\.toml|setup\.(py|cfg))$/;

export const hasMixedSettings = (path: string): boolean =>
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml)$/.test(path);

function withOldKeys(old: string, now: string, keys: readonly string[]): string | undefined {
  try {
    const [was, is] = [old, now].map((text) => JSON.parse(text.slice(text.indexOf("{"))));
    if (keys.every((key) => isDeepStrictEqual(was[key], is[key]))) return undefined;
    const settings = Object.fromEntries(keys.map((key) => [key, was[key]]));
    const reverted = JSON.stringify({ ...is, ...settings }, null, /^[ \t]+/m.exec(old)?.[0]);
    if (isDeepStrictEqual(JSON.parse(reverted), was)) return old;
    return `${reverted}\n`.replaceAll("\n", old.includes("\r\n") ? "\r\n" : "\n");
  } catch {
    return old;
  }
}

function withOldSections(old: string, now: string, marks: RegExp[]): string | undefined {
  const isSetting = (section: string): boolean => marks.some((mark) => mark.test(section));
  const [was = [], is = []] = [old, now].map((text) => text.split(/^(?=\[)/m));
  const settings = (sections: string[]): string =>
    sections.flatMap((section) => (isSetting(section) ? section.trim() : [])).join();
  if (settings(was) === settings(is)) return undefined;
  // A section such as `[package]` is a setting only by a key that the patch added or removed.
  const heading = (section: string): string => section.split("\n", 1)[0]?.trim() ?? "";
  const touched = new Set([...was, ...is].filter(isSetting).map(heading));
  const kept = is.filter((section) => !touched.has(heading(section)));
  const restored = was.filter((section) => touched.has(heading(section)));
  const plain = (sections: string[]): string[] => sections.map((section) => section.trim());
  if (
    without(plain(was), plain([...kept, ...restored])).length === 0 &&
    was.length === kept.length + restored.length
  )
    return old;
  return [...kept, ...restored].map((section) => section.replace(/\n?$/, "\n")).join("");
}

/** The patched text with the settings as they were, and its other changes kept. Undefined if none changed. */
export function withOldSettings(
  path: string,
  old: string,
  now: string,
  of: "runners" | "runners and checkers",
): string | undefined {
  const isAll = of !== "runners";
  if (!path.endsWith(".json"))
    return withOldSections(old, now, isAll ? [RUNNER_SECTION, CHECKER_SECTION] : [RUNNER_SECTION]);
  // A new package has no settings to change.
  return old ? withOldKeys(old, now, [...RUNNER_KEYS, ...(isAll ? CHECKER_KEYS : [])]) : undefined;
}

/** Whether it changes what is installed beside the code. go, cargo and Maven fetch what each tree asks for. */
export function changesDependencies({ path, oldLines, newLines }: ChangedFile): boolean {
  if (!/(^|\/)package\.json$/.test(path)) return INSTALLED_FROM.test(path);
  const [old, now] = [oldLines.join(""), newLines.join("")];
  const keys = (old + now).match(/(?<=")(\w*[dD]ependencies|overrides|resolutions)(?=")/g) ?? [];
  return withOldKeys(old, now, keys) !== undefined;
}

/** Whether a tsconfig changes how strictly files are checked, or which are, other than by including more. */
export function changesTypeChecking(old: string, now: string): boolean {
  const setting =
    /"(strict\w*|no[A-Z]\w+|allow\w+|skip\w+|suppress\w+|checkJs|useUnknown\w+|exactOptional\w+|extends|references|exclude|include|files)"\s*:\s*(\[[^\]]*\]|[^,}\n]+)/g;
  const [was = [], is = []] = [old, now].map((text) =>
    [...text.replace(/^\s*\/\/.*/gm, "").matchAll(setting)].flatMap(([, key, value = ""]) =>
      value.split(",").map((item) => `${key}=${item.replace(/[[\]\s]/g, "")}`),
    ),
  );
  const widens = (entry: string): boolean =>
    ["include=", "files="].some(
      (key) => entry.startsWith(key) && was.some((each) => each.startsWith(key)),
    );
  return without(was, is).length > 0 || !without(is, was).every(widens);
}

/** The part of a runner's settings, or of a command, that names files to load before the tests. */
export function setupEntries(text: string): string[] {
  const entry =
    /(?:\b(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|testRunner|preload|require)["']?\s*[:=]\s*(?:\[[^\]]*\]|.*)|\s(?:--require|--import|--loader|--file|-r|-p)[ =]\S+)/g;
  return text.match(entry) ?? [];
}
