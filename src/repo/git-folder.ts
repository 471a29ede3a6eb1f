import { mkdirSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { replaceFile } from "./paths.js";

/** Files go in and out byte for byte, whatever the repository's own attributes say. */
const RAW_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";

/** Makes what `git init` would, borrowing the objects in `alternates`. Two processes may do it at once. */
export function makeGitFolder(
  folder: string,
  objectFormat: string,
  alternates: readonly string[],
): void {
  mkdirSync(join(folder, "refs"), { recursive: true });
  const isUsual = objectFormat === "sha1";
  const config = [
    "[core]",
    `repositoryFormatVersion = ${isUsual ? 0 : 1}`,
    "bare = false",
    "fsmonitor = false",
    "splitIndex = false",
    "quotePath = false",
    `hooksPath = ${JSON.stringify(devNull)}`,
    ...(isUsual ? [] : ["[extensions]", `objectFormat = ${objectFormat}`]),
  ];
  // HEAD comes last, as it marks the folder as ready.
  const files = {
    config: `${config.join("\n")}\n`,
    "info/attributes": RAW_ATTRIBUTES,
    "objects/info/alternates": `${alternates.join("\n")}\n`,
    HEAD: "ref: refs/heads/unborn\n",
  };
  for (const [name, text] of Object.entries(files)) replaceFile(join(folder, name), text);
}
