// Bundles what the hook needs at every prompt, as Node takes longer to find a hundred modules than to run them.
import { dirname, relative, resolve } from "node:path";
import { build } from "esbuild";
import { appendLicences } from "./licences.mjs";

const BUNDLE = "dist/cli/commands/hook.cjs";
/** Of the modules that are loaded on demand, those that a prompt needs. The others stay where they are. */
const TAKEN_IN = /\/(hook-settings|open|agent-lessons|sqlite)\.js$/;

/** @type {() => Promise<void>} */
export const buildHook = async () => {
  const { metafile } = await build({
    entryPoints: ["dist/cli/commands/hook.js"],
    outfile: BUNDLE,
    bundle: true,
    // CommonJS starts sooner, and loads each of Node's own modules only when it is reached.
    format: "cjs",
    define: { "import.meta.url": "__filename" },
    platform: "node",
    metafile: true,
    external: ["@photostructure/sqlite"],
    plugins: [
      {
        name: "on-demand",
        setup: (bundler) =>
          bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
            if (kind !== "dynamic-import" || TAKEN_IN.test(path)) return undefined;
            const own = relative(dirname(BUNDLE), resolve(resolveDir, path)).replaceAll("\\", "/");
            return { path: path.startsWith(".") ? `./${own}` : path, external: true };
          }),
      },
    ],
  });
  appendLicences(BUNDLE, metafile);
};
