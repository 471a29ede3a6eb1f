// What agents run, as `reflexion-hook.cjs hook AGENT`. The user waits for it at each prompt, so it is
// CommonJS, which starts sooner, and loads one bundle with the code that the build compiled for it.
// Another version of Node ignores that code. See `scripts/build-hook.mjs`.
import fs = require("node:fs");
import vm = require("node:vm");

const filename = `${__dirname}/hook-bundle.cjs`;
const cachedData = fs.readFileSync(`${filename}.code`);
const bundle = {} as { exports: { hook(words: string[]): Promise<number> } };
const script = new vm.Script(fs.readFileSync(filename, "utf8"), { filename, cachedData });
script.runInThisContext()(bundle, require, filename, (path: string) => import(path));

void bundle.exports.hook(process.argv.slice(3)).then((status) => {
  process.exitCode = status;
  // Whatever a check left running must not keep the agent waiting.
  setTimeout(() => process.exit(), 1000).unref();
});
