// Bundles and compiles what the hook needs at every prompt, as Node takes longer to find and
// compile a hundred modules than to run them. `src/cli/reflexion-hook.cts` loads the result.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import * as stopword from "stopword";
import { appendLicences } from "./licences.mjs";

const BUNDLE = "dist/cli/hook-bundle.cjs";
/** Of the modules that are loaded on demand, those that a prompt needs. The others stay where they are. */
const TAKEN_IN = /\/(hook-settings|open|agent-lessons|sqlite|sqlite-database)\.js$/;
/** Node's own modules that are slow to load, and that a prompt does not use. */
const PUT_OFF = /^node:(crypto|zlib|fs\/promises)$/;

/** @type {import("esbuild").Plugin} */
const onDemand = {
  name: "on-demand",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind === "import-statement" && PUT_OFF.test(path)) return { path, namespace: "put-off" };
      if (kind !== "dynamic-import" || TAKEN_IN.test(path)) return undefined;
      const own = relative(dirname(BUNDLE), resolve(resolveDir, path)).replaceAll("\\", "/");
      return { path: path.startsWith(".") ? `./${own}` : path, external: true };
    });
    bundler.onLoad({ filter: /./, namespace: "put-off" }, async ({ path }) => ({
      contents: Object.entries(await import(path))
        .filter(([name, value]) => typeof value === "function" && /^[a-z]/.test(name))
        .map(([name]) => `export const ${name} = (...all) => require("${path}").${name}(...all);`)
        .join("\n"),
    }));
  },
};

/**
 * Puts the short words of the lists that `languages.js` names in the place of their whole package.
 * @type {import("esbuild").Plugin}
 */
const smallWords = {
  name: "small-words",
  setup: (bundler) =>
    bundler.onLoad({ filter: /search.languages\.js$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      const { SMALL_WORD_LETTERS } = await import(pathToFileURL(path).href);
      const { wordsOf } = await import(new URL("terms.js", pathToFileURL(path)).href);
      const lists = Object.entries(stopword).flatMap(([language, words]) => {
        if (!source.includes(`"${language}"`) || !Array.isArray(words)) return [];
        const all = /** @type {string[]} */ (wordsOf(words.join(" ")));
        return [[language, all.filter(({ length }) => length <= SMALL_WORD_LETTERS)]];
      });
      const json = JSON.stringify(JSON.stringify(Object.fromEntries(lists)));
      const call = 'createRequire(import.meta.url)("stopword")';
      return { contents: source.replace(call, () => `JSON.parse(${json})`) };
    }),
};

/** @type {() => Promise<void>} */
export const buildHook = async () => {
  const { metafile } = await build({
    entryPoints: ["dist/cli/commands/hook.js"],
    outfile: BUNDLE,
    bundle: true,
    format: "cjs",
    define: { "import.meta.url": "__filename" },
    banner: { js: '(function (module, require, __filename, load) { "use strict";' },
    footer: { js: "})" },
    minifyWhitespace: true,
    platform: "node",
    metafile: true,
    external: ["@photostructure/sqlite"],
    plugins: [onDemand, smallWords],
  });
  appendLicences(BUNDLE, metafile);
  // Code that was compiled ahead cannot import, so it asks its loader to.
  const source = readFileSync(BUNDLE, "utf8").replace(/\bimport\("/g, 'load("');
  writeFileSync(BUNDLE, source);
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  writeFileSync(`${BUNDLE}.code`, script.createCachedData());
};
