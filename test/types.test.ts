import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, start } from "./support/cli.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

test("types are inferred as promised, and every example in the docs and comments compiles, against the built package", async () => {
  // Inside the package, where its own name resolves to its exports.
  const folder = join(ROOT, ".cache/types");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "inference.ts"), readFileSync(join(ROOT, "test/cases/inference.ts")));
  for (const page of PAGES) {
    const blocks = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n([\s\S]*?)^```/gm)];
    for (const [index, [, code]] of blocks.entries())
      writeFileSync(join(folder, `${page.replace("/", "-")}-${index + 1}.ts`), code);
  }
  const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) =>
    name.endsWith(".ts"),
  );
  for (const name of sources) {
    const blocks = [
      ...readFileSync(join(ROOT, "src", name), "utf8").matchAll(/^ \* ```ts\n([\s\S]*?)^ \* ```/gm),
    ];
    for (const [index, [, code]] of blocks.entries())
      writeFileSync(
        join(folder, `${index + 1}-${name.replace(/[/\\]/g, "-")}`),
        code.replace(/^ \* ?/gm, ""),
      );
  }
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    noEmit: true,
    skipLibCheck: true,
    types: ["node"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  expect(readdirSync(folder).length).toBeGreaterThan(5);
  expect(
    await start(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", folder]),
  ).toMatchObject({ code: 0, stdout: "" });
});
