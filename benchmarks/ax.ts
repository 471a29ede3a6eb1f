import { execFileSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const FOLDER = resolve(".cache/peers/ax-memory");

/** Imports a file that needs Ax, which is installed in .cache/peers. */
export async function importWithAx<Module>(file: string): Promise<Module> {
  cpSync(file, `${FOLDER}/ax.mjs`);
  if (!existsSync(`${FOLDER}/node_modules`)) {
    const dependencies = { "@ax-llm/ax": "24.0.21" };
    writeFileSync(`${FOLDER}/package.json`, JSON.stringify({ dependencies }));
    execFileSync("npm", ["install", "--ignore-scripts"], { cwd: FOLDER, stdio: "ignore" });
  }
  return import(pathToFileURL(`${FOLDER}/ax.mjs`).href);
}
