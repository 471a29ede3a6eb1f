// Bundles the viewer's page, with the licences of the libraries that it takes in.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

/** @type {() => Promise<void>} */
export const buildPage = async () => {
  const { metafile } = await build({
    entryPoints: ["src/viewer/page/main.tsx", "src/viewer/page/main.css"],
    outdir: "dist/viewer/page",
    bundle: true,
    minify: true,
    metafile: true,
    legalComments: "none",
    plugins: [
      {
        // The page shares modules with the library, but none of their functions that need Node.
        name: "without-node",
        setup: (bundler) =>
          bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
      },
    ],
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap(
      (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
    ),
  );
  for (const folder of packages) {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const name = folder.replace(/.*node_modules\//, "");
    appendFileSync(
      "dist/viewer/page/main.js",
      `/* ${name}\n${readFileSync(`${folder}/${licence}`, "utf8").replaceAll("*/", "").replaceAll("\r", "")}*/\n`,
    );
  }
};
