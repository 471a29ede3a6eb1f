// Installs and builds, each only when out of date, so that `npm start` and `npm test` work on a
// fresh clone. Plain JavaScript, as it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @type {(path: string) => number} */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @type {(doing: string, command: string) => void} */
const run = (doing, command) => {
  console.error(`${doing}…`);
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
};

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  run("Installing dependencies", "npm ci --include=dev --ignore-scripts");
}

const builtAt = changedAt("dist/cli/main.js");
const sources = readdirSync("src", { recursive: true, encoding: "utf8" });
if (sources.some((path) => changedAt(join("src", path)) > builtAt)) {
  run("Building", "node scripts/build.mjs");
}
