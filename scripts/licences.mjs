import { appendFileSync, readdirSync, readFileSync } from "node:fs";

/**
 * Adds to a bundle the licences of the packages that it took in.
 * @type {(bundle: string, metafile: import("esbuild").Metafile) => void}
 */
export const appendLicences = (bundle, metafile) => {
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap(
      (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
    ),
  );
  for (const folder of packages) {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const name = folder.replace(/.*node_modules\//, "");
    appendFileSync(
      bundle,
      `/* ${name}\n${readFileSync(`${folder}/${licence}`, "utf8").replaceAll("*/", "").replaceAll("\r", "")}*/\n`,
    );
  }
};
