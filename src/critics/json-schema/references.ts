// Where a schema's `$ref`s lead. Nothing is fetched.
import { isRecord } from "../../core/codec.js";
import { DATA, SCHEMA_MAPS } from "./keywords.js";

/** For a schema with no `$id`. The domain is reserved, and only serves to resolve relative names. */
const NO_ADDRESS = "https://schema.invalid/";
const MAPS = [...SCHEMA_MAPS, "$defs", "definitions", "schemas"];

type Schema = Record<string, unknown>;

/** Calls `visit` for each object that may be a schema, with the one that it stands in. */
export function eachSchema(
  value: unknown,
  visit: (schema: Schema, parent: Schema | undefined) => void,
  parent?: Schema,
): void {
  if (Array.isArray(value)) for (const item of value) eachSchema(item, visit, parent);
  if (!isRecord(value)) return;
  visit(value, parent);
  for (const [key, inner] of Object.entries(value)) {
    if (MAPS.includes(key) && isRecord(inner)) eachSchema(Object.values(inner), visit, value);
    else if (!DATA.includes(key)) eachSchema(inner, visit, value);
  }
}

function resolved(reference: string, base: string): [address: string, fragment: string] {
  const [path = "", fragment = ""] = reference.split(/#(.*)/s);
  const address = path && URL.canParse(path, base) ? new URL(path, base).href : path || base;
  try {
    return [address, decodeURIComponent(fragment)];
  } catch {
    return [address, fragment];
  }
}

export class References {
  private readonly bases = new Map<Schema, string>();
  /** By address, and by address and anchor. Real schemas repeat ids, and the first then counts. */
  private readonly named = new Map<string, Schema>();

  constructor(private readonly root: Schema) {
    const name = (key: string, schema: Schema): unknown =>
      this.named.has(key) || this.named.set(key, schema);
    eachSchema(root, (schema, parent) => {
      const outer = (parent && this.bases.get(parent)) ?? NO_ADDRESS;
      const id = schema.$id ?? schema.id;
      const [base, anchor] = typeof id === "string" ? resolved(id, outer) : [outer, ""];
      this.bases.set(schema, base);
      name(base, schema);
      for (const each of [anchor, schema.$anchor, schema.$dynamicAnchor])
        if (each && typeof each === "string") name(`${base}#${each}`, schema);
    });
  }

  /** What a reference in `from` leads to; undefined if that is not in this document. */
  target(reference: string, from: Schema = this.root): unknown {
    // Many schemas give an inner one an id, and still mean the whole file by "#".
    for (const base of [this.bases.get(from), this.bases.get(this.root)]) {
      const [address, fragment] = resolved(reference, base ?? NO_ADDRESS);
      const keys = fragment.split("/").slice(1);
      const found =
        this.named.get(`${address}#${fragment}`) ??
        (fragment && !fragment.startsWith("/")
          ? undefined
          : keys.reduce<unknown>((value, key) => {
              const name = key.replaceAll("~1", "/").replaceAll("~0", "~");
              return Object.hasOwn(Object(value), name)
                ? Reflect.get(Object(value), name)
                : undefined;
            }, this.named.get(address)));
      if (found !== undefined) return found;
    }
    return undefined;
  }
}
