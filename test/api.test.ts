import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT, start } from "./support/cli.js";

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

test("the exported API is the one in the snapshot", async () => {
  const seen = new Set();
  const sections = entries.map(([subpath, { types }]) => {
    const file = join(ROOT, types);
    const exported = [
      ...readFileSync(file, "utf8").matchAll(/export (?:type )?\{([^}]+)\} from "(.+)\.js"/g),
    ]
      .flatMap(([, names, from]) =>
        names.match(/\w+(?=\s*(,|$))/g).map((name) => [name, join(dirname(file), `${from}.d.ts`)]),
      )
      .sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [name] of exported) seen.add(name);
    const heading = `// ${join("reflexion-ts", subpath)} exports: ${exported.map(([name]) => name).join(", ")}`;
    return [heading, ...exported.flatMap(([name, from]) => declarations(from, name, seen))].join(
      "\n",
    );
  });
  await expect(`${sections.join("\n\n")}\n`).toMatchFileSnapshot("api.snapshot.txt");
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
