// Bundles and compiles what `hook` and `gate` need, as Node takes longer to find and compile some
// hundreds of modules than to run them. `src/cli/reflexion-bundle.cts` loads the result.
import { readFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import * as stopword from "stopword";
import { appendLicences } from "./licences.mjs";

const FOLDER = "dist/cli";
/** Of the modules that are loaded on demand, those that a bundle takes in. The others stay where they are. */
const BUNDLES = {
  // What a prompt needs. The end of a turn is judged wholly outside the bundle.
  hook: {
    entry: "commands/hook.js",
    takenIn: /\/(hook-settings|open|agent-lessons|sqlite|sqlite-database)\.js$/,
  },
  // All of ours that it can reach, as a second copy of a module would have its own state.
  gate: {
    entry: "start.js",
    takenIn: /\/(cli\/(?!commands\/)|cli\/commands\/job|jobs\/gate|gate|repo|run|store|present)\b/,
  },
};
/** Node's own modules that are slow to load, and that a prompt does not use. */
const PUT_OFF = /^node:(crypto|zlib|fs\/promises)$/;

/** @type {(from: string, to: string) => string} */
const pathFrom = (from, to) => relative(from, to).replaceAll("\\", "/");

/** @type {(takenIn: RegExp) => import("esbuild").Plugin} */
const onDemand = (takenIn) => ({
  name: "on-demand",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind === "import-statement" && PUT_OFF.test(path)) return { path, namespace: "put-off" };
      if (kind !== "dynamic-import") return undefined;
      if (!path.startsWith(".")) return { path, external: true };
      const own = pathFrom("dist", resolve(resolveDir, path));
      return takenIn.test(`/${own}`) ? undefined : { path: `../${own}`, external: true };
    });
    bundler.onLoad({ filter: /./, namespace: "put-off" }, async ({ path }) => ({
      contents: Object.entries(await import(path))
        .filter(([name, value]) => typeof value === "function" && /^[a-z]/.test(name))
        .map(([name]) => `export const ${name} = (...all) => require("${path}").${name}(...all);`)
        .join("\n"),
    }));
  },
});

/**
 * The short words of the lists that `languages.js` names, which load sooner than their whole package.
 * @type {(path: string, source: string) => Promise<string>}
 */
async function withSmallWords(path, source) {
  const { SMALL_WORD_LETTERS } = await import(pathToFileURL(path).href);
  const { wordsOf } = await import(new URL("terms.js", pathToFileURL(path)).href);
  const lists = Object.entries(stopword).flatMap(([language, words]) => {
    if (!source.includes(`"${language}"`) || !Array.isArray(words)) return [];
    const all = /** @type {string[]} */ (wordsOf(words.join(" ")));
    return [[language, all.filter(({ length }) => length <= SMALL_WORD_LETTERS)]];
  });
  const json = JSON.stringify(JSON.stringify(Object.fromEntries(lists)));
  return source.replace('createRequire(import.meta.url)("stopword")', () => `JSON.parse(${json})`);
}

/**
 * Each of our modules keeps its own address, by which it finds the files beside it.
 * @type {import("esbuild").Plugin}
 */
const ownModules = {
  name: "own-modules",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.js$/ }, async ({ path }) => {
      const own = pathFrom("dist", path);
      if (own.startsWith("..")) return undefined;
      const read = readFileSync(path, "utf8");
      const source = own === "search/languages.js" ? await withSmallWords(path, read) : read;
      const url = `__urlOf("${own}")`;
      return { contents: source.replace(/\bimport\.meta\.url\b/g, url) };
    }),
};

const OPENING = `(function (module, require, __dirname, __import) { "use strict";
const __urlOf = (path) => require("node:url").pathToFileURL(__dirname + "/../" + path).href;`;

/** @type {() => Promise<void>} */
export const buildBundles = async () => {
  for (const [name, { entry, takenIn }] of Object.entries(BUNDLES)) {
    const outfile = `${FOLDER}/${name}-bundle.cjs`;
    const { metafile } = await build({
      entryPoints: [`${FOLDER}/${entry}`],
      outfile,
      bundle: true,
      format: "cjs",
      banner: { js: OPENING },
      footer: { js: "})" },
      minifyWhitespace: true,
      platform: "node",
      metafile: true,
      // These are large or native, and are loaded only by the modules that use them.
      external: ["@photostructure/sqlite", "@babel/parser", "pg", "yaml"],
      plugins: [onDemand(takenIn), ownModules],
    });
    appendLicences(outfile, metafile);
    // Code that was compiled ahead cannot import, so it asks its loader to.
    const source = readFileSync(outfile, "utf8").replace(/\bimport\(/g, "__import(");
    writeFileSync(outfile, source);
    setFlagsFromString("--no-lazy");
    const script = new Script(source);
    setFlagsFromString("--lazy");
    writeFileSync(`${outfile}.code`, script.createCachedData());
  }
};
