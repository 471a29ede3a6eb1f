// Bundles the viewer's page, with the licences of the libraries that it takes in.
import { build } from "esbuild";
import { appendLicences } from "./licences.mjs";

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
  appendLicences("dist/viewer/page/main.js", metafile);
};
