import { usageError } from "../core/errors.js";
import { resolverWith } from "../models/resolver.js";
import type { Host } from "../run/job.js";

function needsNode(what: string, remedy: string): never {
  throw usageError(`${what} needs Node, and is not in reflexion-ts/edge. ${remedy}`);
}

/** Models that are given as objects, and no disk. */
export const EDGE_HOST: Host = {
  modelResolver: (options) =>
    resolverWith(options, {
      byName: (name) => needsNode(`A model by its name (${name})`, "Pass a model of the AI SDK."),
      readPdf: async () => needsNode("Reading a PDF", "Use a model that takes PDFs."),
    }),
  openStore: async () => needsNode("A store", "Leave out `store`."),
  openMemory: async () => needsNode("The built-in memory", "Pass your own `Memory` as `lessons`."),
  warn: (message) => console.warn(message),
};
