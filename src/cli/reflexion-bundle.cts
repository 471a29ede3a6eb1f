// Starts `hook` or `gate`, for which a user waits many times a day. It is CommonJS, which starts
// sooner, and loads one bundle with the code that the build compiled for it. Another version of
// Node ignores that code. See `scripts/build-bundles.mjs`.
import fs = require("node:fs");
import vm = require("node:vm");

const [command, ...words] = process.argv.slice(2);
const filename = `${__dirname}/${command === "gate" ? "gate" : "hook"}-bundle.cjs`;
const cachedData = fs.readFileSync(`${filename}.code`);
const script = new vm.Script(fs.readFileSync(filename, "utf8"), { filename, cachedData });
const bundle = {} as { exports: { start(words: string[]): Promise<void> } };
script.runInThisContext()(bundle, require, __dirname, (path: string) => import(path));
void bundle.exports.start(words);
