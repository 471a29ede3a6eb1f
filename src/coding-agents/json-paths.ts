import { isRecord } from "../core/codec.js";

/** The value at a path such as `item.type`. */
export function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

/** The first text that is at any of these paths. */
export function textAt(value: unknown, ...paths: string[]): string | undefined {
  return paths
    .map((path) => at(value, path))
    .find((found): found is string => typeof found === "string" && found !== "");
}
