import { createRequire } from "node:module";

/** This package's own package.json. */
export function manifest(): { version: string; description: string } {
  return createRequire(import.meta.url)("../../package.json");
}
