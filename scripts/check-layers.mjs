// Holds the two rules on imports that docs/design.md gives. Part of `npm run lint`.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** Stands for each folder of src/jobs/. They do not import one another. */
const JOB_FOLDERS = "jobs/*";
/** Stands for each index.ts. Only the command imports one. */
const ENTRY_POINTS = "index";

/** The folders and top-level files of src/. Each imports only itself and those before it. */
const LAYERS =
  `core strategies measure prompts system models search store procedures sandbox critics confidence roles documents memory
  run host solve review forget edge repo gate coding-agents agents ${JOB_FOLDERS} jobs present tasks batch eval bench learn program
  viewer integrations testing ${ENTRY_POINTS} cli`.split(/\s+/);

/** These, and all that they load, import nothing from `node:`. */
const WITHOUT_NODE =
  /^(core|strategies|measure|prompts|confidence|roles|run|edge)\/|^critics\/(?!command|human)/;

const source = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));

/** @type {(file: string) => { target: string, isLoaded: boolean }[]} */
function importsOf(file) {
  const text = readFileSync(join(source, file), "utf8");
  const statements =
    /^(?:import|export)( type)?[^;"(=]*?"((?:\.|node:)[^"]*)";|\bimport\("((?:\.|node:)[^"]*)"\)/gm;
  return Array.from(text.matchAll(statements), ([, type, stated, dynamic]) => {
    const name = stated ?? dynamic ?? "";
    const path = relative(source, join(source, dirname(file), name)).replaceAll(sep, "/");
    return {
      target: name.startsWith("node:") ? name : path.replace(/\.js$/, ".ts"),
      isLoaded: !type,
    };
  });
}

/** @type {(file: string) => string} */
const folderOf = (file) =>
  /^([^/]+\/)?index\.ts$/.test(file)
    ? ENTRY_POINTS
    : (/^jobs\/[^/]+(?=\/)/.exec(file)?.[0] ?? file.replace(/\/.*|\.ts$/, ""));

/** @type {(folder: string) => number} */
const placeOf = (folder) => LAYERS.indexOf(folder.startsWith("jobs/") ? JOB_FOLDERS : folder);

const files = readdirSync(source, { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file));
const problems = [];
for (const file of files) {
  const own = folderOf(file);
  if (placeOf(own) < 0) problems.push(`${file} is in no layer. Add ${own} to LAYERS.`);
  for (const { target } of importsOf(file)) {
    const other = folderOf(target);
    if (!target.startsWith("node:") && other !== own && placeOf(other) >= placeOf(own))
      problems.push(`${file} imports ${target}, which is not in an earlier layer.`);
  }
}

// A set's loop also visits what is added during it.
const portable = new Set(files.filter((file) => WITHOUT_NODE.test(file)));
for (const file of portable) {
  for (const { target } of importsOf(file).filter(({ isLoaded }) => isLoaded)) {
    if (target.startsWith("node:"))
      problems.push(`${file} must run without Node, and imports ${target}.`);
    else portable.add(target);
  }
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
