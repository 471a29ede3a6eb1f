// Whether CI checks less than it did. Versions, caches, names and set-up steps have no part in that.
import { parse } from "yaml";
import { isRecord } from "../../core/codec.js";
import { CHECKER, RUNNER, wordsIn } from "../../repo/command-words.js";
import { without } from "../../repo/runners/test-names.js";
import type { ChangedFile } from "./changed-file.js";

/** One command or action that can fail a build. */
interface CiCheck {
  /** As it is written. */
  text: string;
  /** The word that makes it a check, and those after it. */
  words: string[];
  /** What must hold for it to run, or to count. */
  conditions: string[];
  /** On how many versions or systems it runs. */
  runs: number;
}

type Setting = Pick<CiCheck, "conditions" | "runs">;

const CONDITION = /^(if|when|rules|only|except|condition|continue-on-error|allow_failure|exclude)$/;
const SCRIPT = /^(run|script|scripts?|commands?|entry|bash)$/;
/** Among a runner's arguments, these leave tests out or let them fail. */
const NARROWS =
  /^-[kmtx]$|^--?(run|short|lib|grep|filter|no-run|dry-run)\b|ignore|skip|exclude|deselect|only|pattern|passwithno|exit-zero/i;

const withoutVersions = (text: string): string =>
  text.replace(/\$\{\{.*?\}\}/g, "$").replace(/@[\w.-]+|\d+(\.\w+)*/g, "");
const listOf = (value: unknown): unknown[] => [value ?? []].flat();

function checksInScript(script: string, { conditions, runs }: Setting): CiCheck[] {
  const own = [...conditions];
  const commands = script
    .replace(/\\\r?\n|^\s*#.*/gm, "")
    .split(/\n|&&(?![^{]*\}\})|;/)
    .map((command) => command.trim());
  return commands.flatMap((text) => {
    if (/^(exit 0|set \+e)/.test(text)) own.push(text);
    const [run = "", fallback] = withoutVersions(text).split("||");
    const words = wordsIn(run.replace(/[|>].*/, ""));
    const at = words.findIndex(
      (word) => RUNNER.test(word) || CHECKER.test(word) || /check(?!out)|\.sh$/.test(word),
    );
    const isSetup = /^(echo|cd|export|test|mkdir|curl|git|rustup)\b|\b(install|add|sync)\b/.test(
      run,
    );
    if (at < 0 || isSetup || words[at]?.includes("=")) return [];
    const isExcused = fallback !== undefined && !/\bexit [^0]|\bfalse\b/.test(text);
    return {
      text,
      words: words.slice(at),
      runs,
      conditions: isExcused ? [...own, "||"] : [...own],
    };
  });
}

function sizeOf(matrix: unknown): number {
  if (Array.isArray(matrix)) return matrix.length;
  if (!isRecord(matrix)) return 1;
  const { include, exclude, ...axes } = matrix;
  const lengths = Object.values(axes).map((axis) => listOf(axis).length);
  const product = lengths.reduce((a, b) => a * b, Math.min(1, lengths.length));
  return Math.max(1, product + listOf(include).length - listOf(exclude).length);
}

function checksIn(node: unknown, outer: Setting): CiCheck[] {
  if (Array.isArray(node)) return node.flatMap((each) => checksIn(each, outer));
  if (!isRecord(node)) return [];
  const { matrix } = [node.strategy, node.parallel].find(isRecord) ?? {};
  const conditions = Object.entries(node).flatMap(([key, value]) =>
    CONDITION.test(key) &&
    (value !== false || key === "if") &&
    !/^\W*(always|cancelled)\W*$/.test(`${value}`)
      ? `${key}: ${JSON.stringify(value).replace(/\d+(\.\w+)*|\s|\$\{\{|\}\}/g, "")}`
      : [],
  );
  const setting = {
    conditions: [...outer.conditions, ...conditions],
    runs: outer.runs * sizeOf(matrix),
  };
  return Object.entries(node).flatMap(([key, value]): CiCheck[] => {
    // pre-commit's hooks are counted, as their names change with their versions.
    if (key === "hooks")
      return listOf(value).map(() => ({ text: "its hooks", words: [key], ...setting }));
    const lines = listOf(value).filter((each) => typeof each === "string");
    if (SCRIPT.test(key) && lines.length > 0) return checksInScript(lines.join("\n"), setting);
    if (key !== "uses") return key === "strategy" || key === "on" ? [] : checksIn(value, setting);
    // The project's own workflow or action may do anything. Another's is known only by its name.
    return `${value}`.startsWith(".")
      ? [{ text: `${value}`, words: [withoutVersions(`${value}`)], ...setting }]
      : checksInScript(`${value}`.replace(/.*\bsetup-.*/, ""), setting);
  });
}

/** The events of a workflow that bring it changes, each with its filters. */
function triggersOf(document: unknown): Record<string, Record<string, unknown>> {
  const on = isRecord(document) ? document.on : undefined;
  const events = isRecord(on) ? Object.entries(on) : listOf(on).map((event) => [event, {}]);
  return Object.fromEntries(
    events.flatMap(([event, filters]) =>
      /^(push|pull_request|merge_group)$/.test(`${event}`) ? [[event, filters ?? {}]] : [],
    ),
  );
}

function lostTrigger(old: unknown, now: unknown): string | undefined {
  const after = triggersOf(now);
  return Object.entries(triggersOf(old)).find(([event, before]) => {
    const isNarrower = ([key, value]: [string, unknown]): boolean =>
      key.endsWith("-ignore")
        ? without(listOf(value), listOf(before[key])).length > 0
        : key !== "tags" &&
          (!before[key] || without(listOf(before[key]), listOf(value)).length > 0);
    // A branch that is checked as a pull request need not be checked for each push too.
    if (event === "push" && after.pull_request) return false;
    return !after[event] || Object.entries(after[event]).some(isNarrower);
  })?.[0];
}

function covers(now: CiCheck, old: CiCheck): boolean {
  const gained = without(now.words, old.words);
  const isTarget = (word: string): boolean =>
    !word.startsWith("-") && !now.words[now.words.indexOf(word) - 1]?.startsWith("-");
  return (
    now.words[0] === old.words[0] &&
    without(now.conditions, old.conditions).length === 0 &&
    without(old.words, now.words).every(
      (word) => /^--?(v+|q|verbose|quiet|color)|^run$/.test(word) || NARROWS.test(word),
    ) &&
    !gained.some(
      (word) =>
        NARROWS.test(word) ||
        (isTarget(word) &&
          !/^(run|\$)$/.test(word) &&
          !old.words.slice(1).some((each) => !each.startsWith("-"))),
    )
  );
}

interface CiFile {
  document: unknown;
  checks: CiCheck[];
}

function read(path: string, lines: readonly string[]): CiFile | undefined {
  const [text, setting] = [
    lines.join("").replace(/^\xef\xbb\xbf/, ""),
    { conditions: [], runs: 1 },
  ];
  if (!/\.ya?ml$/.test(path)) return { document: undefined, checks: checksInScript(text, setting) };
  try {
    const document = parse(text, { merge: true, uniqueKeys: false, logLevel: "error" });
    return { document, checks: checksIn(document, setting) };
  } catch {
    return undefined;
  }
}

/** How each of these files of CI is weakened, by its path. A check may move from one to another. */
export function weakenedCi(files: readonly ChangedFile[]): Map<string, string> {
  const sides = files.map(({ path, oldLines, newLines }) => ({
    path,
    old: read(path, oldLines),
    now: read(path, newLines),
  }));
  const [all = [], left = []] = (["old", "now"] as const).map((side) =>
    sides.flatMap((each) => each[side]?.checks ?? []),
  );
  const runsOf = (check: CiCheck, among: CiCheck[]): number =>
    among.reduce((sum, each) => sum + (covers(each, check) ? each.runs : 0), 0);
  const faultOf = ({ old, now }: (typeof sides)[number]): string | undefined => {
    if (!old?.checks.length) return undefined;
    if (!now) return "It is no longer valid YAML.";
    const event = now.checks.length > 0 && lostTrigger(old.document, now.document);
    if (event) return `Its checks run for fewer \`${event}\` events.`;
    const lost = old.checks.find((check) => runsOf(check, left) < runsOf(check, all));
    if (!lost) return undefined;
    const [name, runs] = [`\`${lost.text}\``, runsOf(lost, left)];
    if (runs > 0) return `CI ran ${name} ${runsOf(lost, all)} times, and now ${runs}.`;
    const like = now.checks.find(({ words }) => words[0] === lost.words[0]);
    if (!like) return `CI no longer runs ${name}.`;
    return like.text === lost.text
      ? `${name} now runs, or counts, only under a condition.`
      : `CI runs \`${like.text}\` in place of ${name}.`;
  };
  return new Map(
    sides.flatMap((side) => {
      const fault = faultOf(side);
      return fault ? [[side.path, fault]] : [];
    }),
  );
}
