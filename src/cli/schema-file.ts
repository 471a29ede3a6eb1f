// Reads the file of `--schema`, and takes in what it refers to, so that the schema stands alone.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isRecord, refuseDeep } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import type { JsonSchema } from "../core/model.js";
import { eachSchema, References } from "../critics/json-schema/references.js";
import { validatorFor } from "../critics/schema.js";
import { readJson } from "../system/files.js";

interface SchemaFile {
  path: string;
  root: JsonSchema;
  references: References;
}

async function standalone(path: string, pointer: string | undefined): Promise<JsonSchema> {
  const files = new Map<string, SchemaFile>();
  const open = async (name: string): Promise<SchemaFile> => {
    const known = files.get(resolve(name));
    if (known) return known;
    const root = await readJson(name);
    refuseDeep(root, name);
    if (!isRecord(root))
      throw usageError(`${name} must hold a JSON Schema, such as { "type": "object" }.`);
    const file = { path: name, root, references: new References(root) };
    files.set(resolve(name), file);
    return file;
  };
  const main = await open(path);
  if (!pointer && (main.root.openapi || main.root.swagger))
    throw usageError(
      `${path} describes a whole API. Name one schema, as in ${path}#/components/schemas/Pet.`,
    );

  const definitions: Record<string, unknown> = {};
  const names = new Map<unknown, string>();
  /** A copy of `part`, whose references lead into `definitions` unless they stay within the main schema. */
  const takeIn = async (part: unknown, file: SchemaFile): Promise<unknown> => {
    const staysWhole = file === main && !pointer;
    const copy = structuredClone(part);
    const [originals, copies]: [JsonSchema[], JsonSchema[]] = [[], []];
    eachSchema(part, (schema) => originals.push(schema));
    eachSchema(copy, (schema) => copies.push(schema));
    for (const [index, schema] of copies.entries()) {
      const { $ref: reference } = schema;
      for (const key of staysWhole ? [] : ["$id", "id", "$anchor", "$schema"])
        if (typeof schema[key] === "string") delete schema[key];
      if (typeof reference !== "string") continue;
      let [holder, target] = [file, file.references.target(reference, originals[index])];
      const [name = "", fragment = ""] = reference.split("#");
      if (target === undefined && name && !/^(\w+:|\/)/.test(name)) {
        const beside = resolve(dirname(file.path), decodeURI(name));
        if (existsSync(beside)) holder = await open(beside);
        if (holder !== file || beside === resolve(file.path))
          target = holder.references.target(`#${fragment}`);
      } else if (staysWhole) continue;
      // What is missing is reported by the validator, if a rule needs it.
      if (target === undefined) {
        if (!name) schema.$ref = `${basename(file.path)}${reference}`;
        continue;
      }
      if (!names.has(target)) {
        const key = `${(fragment || name).replace(/.*\/|\.json$/g, "").replace(/\W/g, "_")}_${names.size + 1}`;
        names.set(target, key);
        definitions[key] = await takeIn(target, holder);
      }
      schema.$ref = `#/$defs/${names.get(target)}`;
    }
    return copy;
  };

  const schema = await takeIn(pointer ? main.references.target(`#${pointer}`) : main.root, main);
  if (!isRecord(schema)) throw usageError(`${path} has no schema at #${pointer}. Check that path.`);
  return names.size > 0
    ? { ...schema, $defs: { ...(schema.$defs as object), ...definitions } }
    : schema;
}

/** `given` is the schema itself, or a path that may end in a pointer such as `#/components/schemas/Pet`. */
export async function readSchema(given: string | JsonSchema): Promise<JsonSchema> {
  const isPath = typeof given === "string";
  const [path = "The config", pointer] = !isPath
    ? []
    : existsSync(given)
      ? [given]
      : given.split(/#(.*)/);
  const schema = isPath ? await standalone(path, pointer) : given;
  await validatorFor(schema).catch((error: unknown) => {
    throw usageError(`${path}: ${messageOf(error)}`);
  });
  return schema;
}
