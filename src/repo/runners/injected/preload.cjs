// Every Node process of a check loads this first. In Vitest, Jest or Mocha it asks for a report,
// and for every test to be run.
const { readdirSync, readFileSync } = require("node:fs");
const { basename, join } = require("node:path");

const { env, argv } = process;
const folder = env.REFLEXION_TEST_RESULTS;
const [, runner] = /^_?(vitest|jest|mocha)(\.[cm]?js)?$/.exec(basename(argv[1] ?? "")) ?? [];

/** Vitest's flags take the place of its config's reporters, whose files would then not be written. */
const hasOwnReports = () =>
  readdirSync(".").some(
    (name) =>
      /^vite(st)?\.config\./.test(name) && /\boutputFile\b/.test(readFileSync(name, "utf8")),
  );

if (folder && (runner || env.NODE_TEST_CONTEXT)) {
  // What a test starts in its turn is no part of these results.
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "").replace(
    ` --require ${JSON.stringify(__filename)}`,
    "",
  );
  delete env.REFLEXION_TEST_RESULTS;

  const file = join(folder, `${process.pid}.json`);
  const isGiven = (/** @type {string} */ flag) => argv.some((word) => word.startsWith(flag));
  if (runner === "jest" || runner === "vitest") {
    const at = argv.findIndex((word) => /^--bail(=|$)/.test(word));
    if (at < 0) argv.splice(runner === "jest" ? 2 : argv.length, 0, "--bail=0");
    else argv.splice(at, /^\d+$/.test(argv[at + 1] ?? "") ? 2 : 1, "--bail=0");
  }
  if (runner === "mocha") {
    env.REFLEXION_MOCHA_RESULTS = folder;
    argv.splice(2, 0, `--require=${join(__dirname, "mocha-hooks.cjs")}`);
  } else if (runner === "jest" && !isGiven("--outputFile")) {
    argv.splice(2, 0, "--json", `--outputFile=${file}`);
  } else if (runner === "vitest" && !isGiven("--outputFile") && !hasOwnReports()) {
    const usual = isGiven("--reporter") ? [] : ["--reporter=default"];
    argv.push(...usual, "--reporter=json", `--outputFile.json=${file}`);
  }
}
