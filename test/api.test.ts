import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { RELEASES } from "./released/cases.js";
import { flagsIn, QUICK_START } from "./released/setup.js";
import { apiLosses } from "./support/api-losses.js";
import { folderWith, project, ROOT, start } from "./support/cli.js";

const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const entries = Object.entries(exports).filter(([, target]) => target.types);

/** The declarations of `name` in a built file, and of the unexported types that they use. */
function declarations(file, name, seen) {
  const text = readFileSync(file, "utf8").replace(/^\s*\/\*\*[\s\S]*?\*\/\n/gm, "");
  const statements = text.split(/\n(?=export|declare|interface|type|import)/);
  const own = statements.filter((each) =>
    new RegExp(`^(export )?(declare )?(interface|type|function|class|const) ${name}\\b`).test(each),
  );
  const used = [...new Set(own.join().match(/\b[A-Z]\w+/g))].filter((other) => !seen.has(other));
  return [
    ...own.map((each) => each.trim()),
    ...used.flatMap((other) => {
      const from = new RegExp(`import [^;]*\\b${other}\\b[^;]* from "(\\.[^"]+)\\.js"`).exec(
        text,
      )?.[1];
      if (seen.has(other)) return [];
      const found = declarations(
        from ? join(dirname(file), `${from}.d.ts`) : file,
        other,
        seen.add(other),
      );
      if (found.length === 0) seen.delete(other);
      return found;
    }),
  ];
}

/** Each name that a built file exports, with the file that declares it. */
function exportsOf(file) {
  const text = readFileSync(file, "utf8");
  const fileOf = (from) => join(dirname(file), `${from}.d.ts`);
  return [
    ...[...text.matchAll(/export (?:type )?\{([^}]+)\} from "(.+)\.js"/g)].flatMap(
      ([, names, from]) => names.match(/\w+(?=\s*(,|$))/g).map((name) => [name, fileOf(from)]),
    ),
    ...[...text.matchAll(/export \* from "(.+)\.js"/g)].flatMap(([, from]) =>
      exportsOf(fileOf(from)),
    ),
    ...[...text.matchAll(/export declare const (\w+)/g)].map(([, name]) => [name, file]),
  ];
}

function currentApi() {
  const seen = new Set();
  const sections = entries.map(([subpath, { types }]) => {
    const file = join(ROOT, types);
    const exported = exportsOf(file).sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [name] of exported) seen.add(name);
    const heading = `// ${join("reflexion-ts", subpath)} exports: ${exported.map(([name]) => name).join(", ")}`;
    return [heading, ...exported.flatMap(([name, from]) => declarations(from, name, seen))].join(
      "\n",
    );
  });
  return `${sections.join("\n\n")}\n`;
}

test("the exported API is the one in the snapshot", async () => {
  await expect(currentApi()).toMatchFileSnapshot("api.snapshot.txt");
});

const released = (name) => readFileSync(join(ROOT, "test/released", name), "utf8");
const linesOf = (name) => released(name).match(/^[^#\n].*/gm) ?? [];
const distinct = (lines) => [...new Set(lines)].sort();
const BREAKS = linesOf("breaks.txt");
const isOfCommand = (loss) => loss.startsWith("reflexion ");

test("the released APIs have lost what breaks.txt lists, and nothing else", () => {
  const api = currentApi();
  const losses = RELEASES.flatMap((release) => apiLosses(released(`${release}/api.txt`), api));
  expect(distinct(losses)).toEqual(distinct(BREAKS.filter((loss) => !isOfCommand(loss))));
});

/** The tests of `apiLosses` itself edit this one. */
const RELEASED_API = released("493f240/api.txt");

function lossesAfter(from, to) {
  const edited = RELEASED_API.replace(from, to);
  expect(edited).not.toBe(RELEASED_API);
  return apiLosses(RELEASED_API, edited);
}

test.for([
  [
    "an entry point",
    /\/\/ reflexion-ts\/otel[\s\S]*/,
    "",
    "lost the entry point reflexion-ts/otel",
  ],
  ["an export", "toMarkdown, verify\n", "verify\n", "research: lost the export toMarkdown"],
  ["a member", "    usd?: number;\n", "", "Budget: lost the member usd"],
  ["a method", "    random(name: string): Promise<number>;\n", "", "lost the member random"],
  ["a member of a class", "    readonly code: ErrorCode;\n", "", "lost the member code"],
  ["a nested member", "        maxTrials: number;\n", "", "config: lost the member maxTrials"],
  ["a member of an unexported type", "    bestTrial: number | null;\n", "", "member bestTrial"],
  ["an inherited member", "RecalledLesson extends Lesson", "RecalledLesson", "the member text"],
  ["a member, by Omit", '"parent" | "draft"', '"parent" | "seed" | "draft"', "the member seed"],
  ["a union member", ' | "aborted"', "", "StopReason: lost the union member aborted"],
  ["a member's union member", "Store | string", "Store", "store: lost the union member string"],
  ["an item of a list", '"javascript", "rust"', '"javascript"', "lost the union member rust"],
  ["a key of a table", "    reflexion: () => Move;\n", "", "lost the union member reflexion"],
  ["an event", /\{\s+type: "gave-up";[^}]+\} \| /, "", 'union member { type: "gave-up"'],
  ["a field of an event", "    latencyMs: number;\n", "", 'union member { type: "model-call"'],
  ["a field of a result", "    basis: null;\n", "", 'union member { status: "failed"'],
  ["a parameter", "(line: string, options?: CommandOptions)", "(line: string)", "lost parameter 2"],
  ["a member's type", "latencyMs: number", "latencyMs: string", '{ type: "model-call"'],
  ["an optional member", "usd?: number", "usd: number", "Budget: usd: became required"],
  ["an optional method", "onEvent?(", "onEvent(", "onEvent: became required"],
  ["an optional parameter", "feedback?: string)", "feedback: string)", "1 became required"],
  ["a call with one argument", "(reason: string)", "(reason: string, n: number)", "2 became"],
  ...RELEASED_API.match(/^export declare function solve.*\n/gm).map((line, n) => [
    `overload ${n + 1}`,
    line,
    "",
    "solve: lost the overload",
  ]),
])("the loss of %s is found", ([, from, to, loss]) => {
  expect(lossesAfter(from, to).join("\n")).toContain(loss);
});

test.for([
  ["a new export", /(TraceOptions, traceEvents)\n/, "$1, Span\nexport type Span = string;\n"],
  ["a new member", "    usd?: number;\n", "$&    calls?: number;\n"],
  ["a new field of an event", "    latencyMs: number;\n", "$&    cached?: true;\n"],
  ["a new union member", ' | "aborted"', ' | "paused"$&'],
  ["a type that becomes a union", "holdout?: string", "holdout?: string | readonly string[]"],
  ["a new item of a list", '["python", ', '["go", "python", '],
  ["a new overload", /^export declare function giveUp/m, "$&(): never;\n$&"],
  ["a new optional parameter", "(reason: string)", "(why: string, code?: number)"],
  ["another order of members", /( {4}trials\?: number;\n)( {4}tokens\?: number;\n)/, "$2$1"],
  ["another order of a union", "Judged | Unjudged", "Unjudged\n | Judged"],
  ["a new name for an unexported type", /\b(Arm|Account|Awaitable)\b/g, "$1Two"],
  ["a move to a base", /(export interface Price) \{([^;]+;)/, "interface A {$2}\n$1 extends A {"],
])("%s is no loss", ([, from, to]) => {
  expect(lossesAfter(from, to)).toEqual([]);
});

test("the released commands have lost the flags that breaks.txt lists, and no others", async () => {
  const { reflexion } = project({}, QUICK_START);
  const lines = RELEASES.flatMap((release) => linesOf(`${release}/flags.txt`));
  const losses = distinct(lines.map((line) => line.split(": ")[0])).map(async (command) => {
    const { stdout } = await reflexion([command.split(" ").slice(1), "--help-all", "--help"]);
    // An unknown command gets the help of the one above it.
    if (!stdout.startsWith(`Usage: ${command} `)) return [command];
    return lines
      .filter((line) => line.startsWith(`${command}: `))
      .flatMap((line) => line.match(/--\S+/g))
      .filter((flag) => !flagsIn(stdout).includes(flag))
      .map((flag) => `${command} ${flag}`);
  });
  expect(distinct((await Promise.all(losses)).flat())).toEqual(
    distinct(BREAKS.filter(isOfCommand)),
  );
});

test("without a store, the library needs no right to write, and does nothing on import", async () => {
  const program = `import { solve } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    console.log((await solve("task", { actor: () => "a", critic: () => true })).status);`;
  const cwd = folderWith({ "program.mjs": program });
  const flag = process.version.startsWith("v20") ? "--experimental-permission" : "--permission";
  const { stdout } = await start(process.execPath, [flag, "--allow-fs-read=*", "program.mjs"], {
    cwd,
  });
  expect(stdout).toBe("passed\n");
});
