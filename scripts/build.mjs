// Compiles src/ to dist/. Plain JavaScript, as it runs before anything is built.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildBundles } from "./build-bundles.mjs";
import { buildPage } from "./build-page.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"];
const { status } = spawnSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });
if (status !== 0) {
  rmSync("dist", { recursive: true, force: true });
  process.exit(status ?? 1);
}
cpSync("src/jobs/code/python/harness", "dist/jobs/code/python/harness", { recursive: true });
cpSync("src/repo/runners/injected", "dist/repo/runners/injected", { recursive: true });
cpSync("src/agents/alfworld_bridge.py", "dist/agents/alfworld_bridge.py");
cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });
await Promise.all([buildPage(), buildBundles()]);
chmodSync("dist/cli/main.js", 0o755);
